import { writeFileSync } from "node:fs";
import { identify } from "../core/episode/dataset.ts";
import KEPT from "../scenarios/kept-samples.json" with { type: "json" };
import { REGISTRY } from "../scenarios/registry.ts";

// A built-in data set's id is a hash of it, so an edit makes another one. This keeps each for the runs that name it.

const samples = REGISTRY.builds.flatMap((build) => REGISTRY.sampleOf(build) ?? []);
const kept = { ...KEPT, ...Object.fromEntries(samples.map(({ id, content }) => [id, identify(content).text])) };
writeFileSync("scenarios/kept-samples.json", `${JSON.stringify(kept, null, 2)}\n`);
console.log(`Kept ${Object.keys(kept).length - Object.keys(KEPT).length} more samples.`);
