/** "1 action", "2 actions". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** At most `chars` of the text, and then an ellipsis. It can be sealed even if the cut splits a surrogate pair. */
export function clipped(text: string, chars: number): string {
  return (text.length > chars ? `${text.slice(0, chars)}…` : text).toWellFormed();
}
