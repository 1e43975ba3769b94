/** "1 action", "2 actions". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** At most `chars` of the text, and then an ellipsis. It can be sealed even if the cut splits a surrogate pair. */
export function clipped(text: string, chars: number): string {
  return (text.length > chars ? `${text.slice(0, chars)}…` : text).toWellFormed();
}

const GIST_CHARS = 240;
const NAMES_AN_ERROR = /^[\w.]*(?:Error|Exception)\b/;

/** A report of a crash on one line: its first, and of the standard error below, the one that says most. */
export function gist(detail: string): string {
  const [first = "", ...rest] = detail.split("\n").filter((line) => line.trim() !== "");
  const telling = rest.findLast((line) => NAMES_AN_ERROR.test(line)) ?? rest.at(-1) ?? "";
  const text = [first, telling]
    .map((line) => clipped(line.trim(), GIST_CHARS))
    .join(" ")
    .trim();
  return /(?:^|[.!?…])$/.test(text) ? text : `${text}.`;
}
