import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./command.ts";

/** Upstream's data and the outputs that its code gave. It is not part of this project. */
export const REFERENCE = resolve(process.env.TAVERNBENCH_REFERENCE_DATA ?? join(ROOT, "../shared/data"));
export const CHECKOUT = join(REFERENCE, "tau-bench");
export const RECORDED_RUNS = join(CHECKOUT, "historical_trajectories/gpt-4o-airline.json");
export const HAS_REFERENCE = existsSync(CHECKOUT);

/** For a `beforeEach`. */
export function needsReference({ skip }) {
  const why = "the reference data is absent: set TAVERNBENCH_REFERENCE_DATA";
  if (!HAS_REFERENCE && process.env.TAVERNBENCH_REQUIRE_REFERENCE) throw new Error(why);
  skip(!HAS_REFERENCE, why);
}
