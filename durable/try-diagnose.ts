import type { Diagnosis } from "../protocol/diagnosis.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import { diagnose } from "../scenarios/diagnose.ts";
import { logError } from "./log.ts";

/** Evidence can always be archived and exported, with a diagnosis or without one. */
export function tryDiagnose(run: Run, trace: TraceEntry[]): Diagnosis | null {
  try {
    return diagnose(run, trace);
  } catch (error) {
    logError("diagnosis_failed", error, { run_id: run.id });
    return null;
  }
}
