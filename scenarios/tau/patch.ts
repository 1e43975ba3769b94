// A patch has the form "HEAD,TAIL,middle". The patched text is the original's first HEAD characters, then `middle`,
// then the original's last TAIL characters.

/** The change that removes a record. Only a team's own tools can make it. */
export const REMOVED = "";

export function patchBetween(original: string, text: string): string {
  const most = Math.min(original.length, text.length);
  let head = 0;
  while (head < most && original.charCodeAt(head) === text.charCodeAt(head)) head++;
  let tail = 0;
  while (
    head + tail < most &&
    original.charCodeAt(original.length - 1 - tail) === text.charCodeAt(text.length - 1 - tail)
  )
    tail++;
  // Joining copies the characters. A bare slice would keep the whole of `text` alive in memory.
  return [head, tail, text.slice(head, text.length - tail)].join();
}

/** Applies a stored change to a record's text. `change` is a patch, or a whole record if it starts with a brace. */
export function patched(original: string | undefined, change: string | undefined): string | undefined {
  if (change === REMOVED) return undefined;
  if (original === undefined || change === undefined || change.startsWith("{")) return change ?? original;
  const [ends = "", head, tail] = /^(\d+),(\d+),/.exec(change) ?? [];
  return original.slice(0, Number(head)) + change.slice(ends.length) + original.slice(original.length - Number(tail));
}
