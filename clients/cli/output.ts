import { styleText } from "node:util";
import type { Command } from "commander";

const MAX_WIDTH = 100;
/** Matches the characters that drive a terminal, break a line or change the order in which text is shown. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

/** Prints a command's result: `document` with --json, and otherwise the text. */
export async function print(command: Command, document: unknown, text: () => string | Promise<string>): Promise<void> {
  console.log(wantsJson(command) ? JSON.stringify(document) : await text());
}

/** Prints a message on standard error, which keeps standard output for the command's result. */
export function notice(message: string): void {
  console.error(`tavernbench: ${printable(message)}`);
}

export const bold = (text: string): string => styleText("bold", text);
export const dim = (text: string): string => styleText("dim", text);
export const red = (text: string): string => styleText("red", text);
export const green = (text: string): string => styleText("green", text);

/** Replaces line breaks and control characters with spaces, so that untrusted text cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(CONTROLS, " ");
}

/** Writes each control character but the line feed and the tab as JSON would escape it, so JSON keeps its value. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, (control) =>
    "\n\t".includes(control) ? control : `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Wraps text to the terminal, indenting every line but the first. */
export function wrap(text: string, indent = 0): string {
  const width = Math.max(20, Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH) - indent);
  const lines = printable(text).match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
  return lines.join(`\n${" ".repeat(indent)}`);
}

/** Formats labelled lines with their values in one column. A row with no value is left out. */
export function rows(entries: [label: string, value: string | null | undefined][], margin = 0): string {
  const shown = entries.filter((entry): entry is [string, string] => Boolean(entry[1]));
  const column = Math.max(...shown.map(([label]) => label.length)) + 2;
  return shown
    .map(([label, value]) => " ".repeat(margin) + dim(label.padEnd(column)) + wrap(value, margin + column))
    .join("\n");
}
