import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./command.ts";

/** Upstream's data and the outputs that its code gave. It is not part of this project. */
export const REFERENCE = resolve(process.env.TAVERNBENCH_REFERENCE_DATA ?? join(ROOT, "../shared/data"));
export const CHECKOUT = join(REFERENCE, "tau-bench");
export const CHECKOUT_OPTIONS = { telecomPolicy: "manual", warn() {} };
export const RECORDED_RUNS = join(CHECKOUT, "historical_trajectories/gpt-4o-airline.json");
export const HAS_REFERENCE = existsSync(CHECKOUT);

/** For a `beforeEach`. */
export function needsReference({ skip }) {
  const why = "the reference data is absent: set TAVERNBENCH_REFERENCE_DATA";
  if (!HAS_REFERENCE && process.env.TAVERNBENCH_REQUIRE_REFERENCE) throw new Error(why);
  skip(!HAS_REFERENCE, why);
}

export const TAU2_RESULTS = join(REFERENCE, "tau2-bench/results");

/** A τ²-bench checkout under upstream's file names, for which the reference data has stand-ins. */
export function assembleTau2Checkout(folder) {
  cpSync(join(REFERENCE, "tau2-bench/data"), join(folder, "data"), { recursive: true });
  const domains = join(folder, "data/tau2/domains");
  renameSync(join(domains, "airline/db.derived.json"), join(domains, "airline/db.json"));
  renameSync(join(domains, "telecom/tasks.derived.json"), join(domains, "telecom/tasks.json"));
  for (const name of ["db.derived.json", "user_db.derived.json"]) rmSync(join(domains, "telecom", name));
  return folder;
}
