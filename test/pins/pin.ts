import { writeFileSync } from "node:fs";
import { HAS_REFERENCE } from "../support/reference.ts";
import { CUSTOMERS } from "./customers.ts";
import { RECORDED_DIAGNOSES, SCRIPTED_DIAGNOSES } from "./diagnoses.ts";
import { PINS_FILE, pinOf, readPins } from "./pins.ts";

if (!HAS_REFERENCE) throw new Error("The reference data is absent: set TAVERNBENCH_REFERENCE_DATA.");

const [earlier, pins] = [readPins(), {}];
for (const subject of [...CUSTOMERS, ...SCRIPTED_DIAGNOSES, ...RECORDED_DIAGNOSES])
  pins[subject.name] = await pinOf(subject);

const changed = Object.keys(pins).filter((name) => earlier[name] && earlier[name].digest !== pins[name].digest);
const unversioned = changed.filter((name) => earlier[name].version === pins[name].version);
for (const name of unversioned) console.error(`Raise "${pins[name].version}" first: ${name} have changed.`);
if (unversioned.length > 0) process.exit(1);

writeFileSync(PINS_FILE, `${JSON.stringify(pins, null, 2)}\n`);
console.log(`Wrote ${Object.keys(pins).length} pins, of which ${changed.length} changed.`);
