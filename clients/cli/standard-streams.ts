import { fstatSync, writeFileSync } from "node:fs";
import { format } from "node:util";
import { errorCode, withFile } from "../formats/file-error.ts";
import { bold, escapeControls } from "./output.ts";

/** Matches the codes that `bold`, `dim`, `red` and `green` write. The group makes `split` keep them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: A terminal's codes begin with the escape character.
const OUR_STYLES = /(\x1b\[(?:1|2|22|31|32|39)m)/;

/**
 * Escapes the control characters in everything that the console prints, so that a terminal is safe even from text that
 * did not go through `printable`. JSON needs this too, since `JSON.stringify` leaves some of them as they are.
 */
export function guardConsole(): void {
  const isStyled = bold("text") !== "text";
  for (const method of ["log", "error"] as const) {
    const write = console[method];
    console[method] = (...values: unknown[]) => {
      const parts = isStyled ? format(...values).split(OUR_STYLES) : [format(...values)];
      write(parts.map((part, index) => (index % 2 ? part : escapeControls(part))).join(""));
    };
  }
}

/** Ends the process when standard output cannot be written, with the exit code that `report` returns. */
export function exitWhenOutputFails(report: (error: unknown) => number): void {
  const { stdout } = process;
  stdout.on("error", async (error) => {
    // A reader such as `head` closes the pipe once it has enough, which is no reason to print an error.
    if (errorCode(error) !== "EPIPE")
      process.exitCode = await withFile("write to standard output", () => Promise.reject(error)).catch(report);
    process.exit();
  });
  if (!fstatSync(stdout.fd).isFile()) return;
  // Node does not notice when a file takes only a part of a write, as it does on a disk that fills up meanwhile.
  stdout._write = (chunk: Uint8Array, _encoding, done) => {
    try {
      writeFileSync(stdout.fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}
