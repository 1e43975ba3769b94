import { LIMITS } from "../../../core/protocol/limits.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { refuseResults } from "./refuse-file.ts";
import type { ParsedRun, Results } from "./results.ts";

export interface RecordedRun extends ParsedRun {
  /** The trial's number in the set, which counts from 0 for each task, however the file counts. */
  trial: number;
  /** The trial's number in the file, or if it has none, the run's position among its task's runs. */
  recorded_trial: number | string;
}

/** Sorts the runs by task and numbers each task's trials. An exact repeat of a numbered trial is dropped. */
export function numberTrials(results: Results, warn: (message: string) => void): Results<RecordedRun> {
  const byTask = [...Map.groupBy(results.runs, ({ task_id }) => task_id)].sort(([a], [b]) => compareNaturally(a, b));
  let further = 0;
  const runs = byTask.flatMap(([, ofTask]) => {
    const distinct = [
      ...new Map(ofTask.map((run, index) => [`${run.trial ?? `#${index}`} ${run.sha256}`, run])).values(),
    ];
    const named = distinct.map((run, position) => ({ ...run, recorded_trial: run.trial ?? position }));
    further += named.length - new Set(named.map(({ recorded_trial }) => recorded_trial)).size;
    return named
      .sort((a, b) => compareNaturally(a.recorded_trial, b.recorded_trial))
      .map((run, trial) => ({ ...run, trial }));
  });
  if (runs.length > LIMITS.slots || runs.some(({ trial }) => trial >= LIMITS.trials))
    refuseResults(results, `a set holds ${LIMITS.trials} trials of a task, and ${LIMITS.slots} in all. Split the file`);

  const dropped = results.runs.length - runs.length;
  if (dropped > 0) warn(`Dropped ${counted(dropped, "exact repeat")} of another run.`);
  if (further > 0)
    warn(`Kept ${counted(further, "run")} with the task and trial of a different run, as further trials.`);
  return { ...results, runs };
}

const COLLATOR = new Intl.Collator("en", { numeric: true });

function compareNaturally(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number" ? a - b : COLLATOR.compare(String(a), String(b));
}
