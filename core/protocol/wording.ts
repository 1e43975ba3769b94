/** Writes a count with its noun, as in "1 action" and "2 actions". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Cuts text to `chars`, with an ellipsis if it was longer. The result is valid Unicode even if a surrogate pair is cut.
 */
export function clipped(text: string, chars: number): string {
  return (text.length > chars ? `${text.slice(0, chars)}…` : text).toWellFormed();
}

const GIST_CHARS = 240;
const NAMES_AN_ERROR = /^[\w.]*(?:Error|Exception)\b/;

/** Summarises a crash report on one line: its first line, then the last that names an error, or else its last line. */
export function gist(detail: string): string {
  const [first = "", ...rest] = detail.split("\n").filter((line) => line.trim() !== "");
  const mostUseful = rest.findLast((line) => NAMES_AN_ERROR.test(line)) ?? rest.at(-1) ?? "";
  const text = [first, first.includes(mostUseful.trim()) ? "" : mostUseful]
    .map((line) => clipped(line.trim(), GIST_CHARS))
    .join(" ")
    .trim();
  return /(?:^|[.!?…])$/.test(text) ? text : `${text}.`;
}

/** Quotes text for a shell, unless it is plain. */
export function shellWord(text: string): string {
  return /^[\w./:,@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
