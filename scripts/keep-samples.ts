import { writeFileSync } from "node:fs";
import { identify } from "../core/episode/dataset.ts";
import KEPT from "../scenarios/kept-samples.json" with { type: "json" };
import { REGISTRY } from "../scenarios/registry.ts";

// A built-in data set's id is a hash of its content, so editing a sample gives it a new id. This script archives the
// current samples, so that runs which name their ids can still be replayed after an edit.

const samples = REGISTRY.builds.flatMap((build) => REGISTRY.sampleOf(build) ?? []);
const kept = { ...KEPT, ...Object.fromEntries(samples.map(({ id, content }) => [id, identify(content).text])) };
writeFileSync("scenarios/kept-samples.json", `${JSON.stringify(kept, null, 2)}\n`);
console.log(`Kept ${Object.keys(kept).length - Object.keys(KEPT).length} more samples.`);
