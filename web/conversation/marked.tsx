import type { ReactNode } from "react";
import { piecesOf, type Range } from "./ranges.ts";

/** Shows a text as it was written, with the ranges marked. `from` is its place in the text that they are about. */
export function Marked({ text, ranges, from = 0 }: { text: string; ranges: Range[]; from?: number }): ReactNode {
  return piecesOf(text, ranges, (index) => from + index).map((piece) =>
    piece.isMarked ? <mark key={piece.start}>{piece.text}</mark> : piece.text,
  );
}
