import { stripVTControlCharacters } from "node:util";
import { writePrivateFile } from "../../formats/files.ts";
import { escapeControls, notice } from "../output.ts";
import { asText } from "./document.ts";
import type { Format } from "./flags.ts";
import { type GateResult, gateDocument } from "./gate.ts";

export type Renderers = Record<Format, () => string | Promise<string>>;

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

/** Emits a report that may have a gate, and sets the exit code if that failed. */
export async function emitGated(
  text: string,
  format: Format,
  out: string | undefined,
  gate: GateResult | null,
): Promise<void> {
  await emit(text, format, out);
  if (!gate) return;
  // Nobody would see the gate's result in such output, so it is printed apart.
  if (format === "csv" || format === "html" || out !== undefined) console.error(asText(gateDocument(gate)));
  if (!gate.passed) process.exitCode = 1;
}
