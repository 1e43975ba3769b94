import { writeFileSync } from "node:fs";
import { ENGINE_VERSION } from "../../core/diagnosis/diagnose.ts";
import { HAS_REFERENCE } from "../support/reference.ts";
import { digestOfGroup, PINS_FILE, RECORDED, readPins, SCRIPTED } from "./diagnoses.ts";

if (!HAS_REFERENCE) throw new Error("The reference data is absent: set TAVERNBENCH_REFERENCE_DATA.");

const earlier = readPins();
const digests = {};
for (const [name, group] of Object.entries({ ...SCRIPTED, ...RECORDED })) digests[name] = await digestOfGroup(group);

const changed = Object.keys(digests).filter(
  (name) => name in earlier.digests && earlier.digests[name] !== digests[name],
);
if (changed.length > 0 && earlier.engine_version === ENGINE_VERSION) {
  console.error(`Raise ENGINE_VERSION first. These are diagnosed differently now: ${changed.join(", ")}.`);
  process.exit(1);
}
writeFileSync(PINS_FILE, `${JSON.stringify({ engine_version: ENGINE_VERSION, digests }, null, 2)}\n`);
console.log(`Pinned ${Object.keys(digests).length} groups of runs, of which ${changed.length} changed.`);
