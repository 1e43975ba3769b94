/** A part of a text, from `start` up to but not including `end`. */
export interface Range {
  start: number;
  end: number;
}

export interface Piece {
  text: string;
  isMarked: boolean;
  start: number;
}

/** Finds the first place of each quote that the text holds. */
export function rangesOf(text: string, quotes: readonly string[]): Range[] {
  return quotes.flatMap((quote) => {
    const start = text.indexOf(quote);
    return start < 0 || quote === "" ? [] : [{ start, end: start + quote.length }];
  });
}

export function overlaps({ start, end }: Range, ranges: readonly Range[]): boolean {
  return ranges.some((range) => range.start < end && start < range.end);
}

/**
 * Cuts a text wherever it enters or leaves the ranges, which may overlap. If the ranges are about another text, from which
 * this one was made, `offsetOf` gives each character's place there.
 */
export function piecesOf(text: string, ranges: readonly Range[], offsetOf = (index: number) => index): Piece[] {
  if (ranges.length === 0) return [{ text, isMarked: false, start: 0 }];
  const pieces: Piece[] = [];
  for (let index = 0; index < text.length; index++) {
    const offset = offsetOf(index);
    const isMarked = ranges.some(({ start, end }) => start <= offset && offset < end);
    const last = pieces.at(-1);
    if (last?.isMarked === isMarked) last.text += text.charAt(index);
    else pieces.push({ text: text.charAt(index), isMarked, start: index });
  }
  return pieces;
}
