type KeyPress = Pick<KeyboardEvent, "target" | "altKey" | "ctrlKey" | "metaKey" | "shiftKey">;

/** Whether a key is the page's to act on. It is not if it is typed into a field, or is part of the browser's shortcut. */
export function isShortcut({ target, altKey, ctrlKey, metaKey, shiftKey }: KeyPress): boolean {
  const isTyped = target instanceof Element && target.matches("textarea, select, input:not([type=range])");
  return !(isTyped || altKey || ctrlKey || metaKey || shiftKey);
}
