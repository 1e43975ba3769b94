import type { Diagnosis } from "../protocol/diagnosis.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import { diagnose } from "../scenarios/diagnose.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import { logError } from "./log.ts";

/** Evidence can always be archived and exported, with a diagnosis or without one. */
export function tryDiagnose(scenario: Scenario, run: Run, trace: TraceEntry[]): Diagnosis | null {
  try {
    return diagnose(run, trace, scenario);
  } catch (error) {
    logError("diagnosis_failed", error, { run_id: run.id });
    return null;
  }
}
