import { diagnose } from "../core/diagnosis/diagnose.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import type { Diagnosis } from "../core/protocol/diagnosis.ts";
import type { Run } from "../core/protocol/run.ts";
import type { TraceEntry } from "../core/protocol/trace.ts";
import { logError } from "../log/log.ts";

/** Evidence can always be archived and exported, with a diagnosis or without one. */
export function tryDiagnose(scenario: Scenario, run: Run, trace: TraceEntry[]): Diagnosis | null {
  try {
    return diagnose(run, trace, scenario);
  } catch (error) {
    logError("diagnosis_failed", error, { run_id: run.id });
    return null;
  }
}
