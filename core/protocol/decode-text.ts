import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";
import { parseJson } from "./parse-json.ts";

/** This limit is well above the size of the largest export, even when that is indented and in UTF-16. */
export const MAX_FILE_MIB = 256;

/** Its message finishes the sentence "Cannot read the file: ". */
export class UnreadableText extends Error {}

export const NOT_TEXT = "it is not UTF-8 or UTF-16 text";

/** Reads UTF-8, with or without a byte order mark, and the UTF-16 that PowerShell's `>` writes. */
export function decoderFor(start: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(start) ?? undefined, { fatal: true, ignoreBOM: false });
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return decoderFor(bytes).decode(bytes);
  } catch {
    throw new UnreadableText(NOT_TEXT);
  }
}

export function decodeJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    if (text.trim() === "") throw new UnreadableText("it is empty");
    // The parser's message can quote the file, so only the place is kept.
    const place = /line \d+ column \d+/.exec(String(error))?.[0];
    throw new UnreadableText(`it is not valid JSON${place ? ` (${place})` : ""}. It may be cut short`);
  }
}
