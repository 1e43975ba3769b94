import { stripVTControlCharacters } from "node:util";
import { writePrivateFile } from "../../formats/files.ts";
import { escapeControls, notice } from "../output.ts";
import type { Format } from "./flags.ts";

/** Prints a report, or writes it to the file that `--out` names. */
export async function emit(text: string, format: Format, out: string | undefined): Promise<void> {
  // A page must stay exactly as it is, since its Content-Security-Policy names the hash of its script.
  const isPage = format === "html";
  if (out !== undefined) {
    await writePrivateFile(
      out,
      `${isPage ? text : escapeControls(format === "text" ? stripVTControlCharacters(text) : text)}\n`,
    );
    notice(`Wrote ${out}.`);
  } else if (isPage) process.stdout.write(`${text}\n`);
  else console.log(text);
}

/** Whether the gate's result must be printed apart, since nobody would see it in the output. */
export function hidesGate(format: Format, out: string | undefined): boolean {
  return format === "csv" || format === "html" || out !== undefined;
}
