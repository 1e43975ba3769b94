import type { Readable } from "node:stream";
import { maskCredentials } from "../../../core/protocol/credentials.ts";

const MAX_LINE_CHARS = 64_000;
/** This much is dropped before a cut, since half a key could not be recognised and masked. */
const CUT_MARGIN_CHARS = 2000;

/**
 * Calls `onLine` with each line of a program's output, masked. A long line is cut short, where readline would hold all
 * of it in memory until it ends.
 */
export function readMaskedLines(input: Readable, secrets: string[], onLine: (line: string) => void): void {
  let line = "";
  let isCut = false;
  let endedInReturn = false;

  function extend(text: string): void {
    if (isCut) return;
    line += text;
    if (line.length <= MAX_LINE_CHARS) return;
    const shown = maskCredentials(line.slice(0, MAX_LINE_CHARS), secrets).slice(0, -CUT_MARGIN_CHARS);
    onLine(`${shown} [the rest of this long line is left out]`);
    line = "";
    isCut = true;
  }

  function finish(): void {
    if (!isCut) onLine(maskCredentials(line, secrets));
    line = "";
    isCut = false;
  }

  input.setEncoding("utf8");
  input.on("data", (chunk: string) => {
    // The two characters of one CRLF can arrive in different chunks.
    const text = endedInReturn ? chunk.replace(/^\n/, "") : chunk;
    endedInReturn = chunk.endsWith("\r");
    for (const [index, part] of text.split(/\r\n?|\n/).entries()) {
      if (index > 0) finish();
      extend(part);
    }
  });
  input.on("end", () => line && finish());
}
