import { readFileSync, realpathSync } from "node:fs";
import { sha256Hex } from "../../../core/protocol/digest.ts";

/** Hashes source files by their text alone, so that moving them or checking them out on Windows changes nothing. */
export function hashCode(files: string[]): string {
  const paths = new Set(files.map((file) => realpathSync(file)));
  const texts = [...paths].map((path) =>
    readFileSync(path, "utf8")
      .replace(/^\uFEFF/, "")
      .replaceAll("\r\n", "\n"),
  );
  return sha256Hex(
    texts
      .map((text) => sha256Hex(text))
      .sort()
      .join("\n"),
  );
}
