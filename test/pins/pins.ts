import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256Hex } from "../../core/protocol/digest.ts";

// A pin is a hash of what some code does, beside the version that stored runs record for that code. The hash may change
// only when the version does. Otherwise a report's stored cause could disagree with the run's page, or two runs could
// meet different customers under one name.

export const PINS_FILE = join(import.meta.dirname, "pins.json");

export const readPins = () => JSON.parse(readFileSync(PINS_FILE, "utf8"));

export async function pinOf({ version, observe }) {
  return { version, digest: sha256Hex(JSON.stringify(await observe())) };
}
