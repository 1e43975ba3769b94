import { stat } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { readPythonJson } from "../datasets/tasks.ts";
import { readFirstEdition } from "./first-edition.ts";
import { refuseFile } from "./refuse-file.ts";
import type { ParsedRun, Results } from "./results.ts";
import { readSecondEdition } from "./second-edition.ts";

/** Reads and checks a τ-bench or τ²-bench results file, or a τ²-bench results folder. */
export async function readResults(path: string): Promise<Results> {
  const isFolder = (await stat(path).catch(() => null))?.isDirectory();
  const file = isFolder ? join(path, "results.json") : path;
  const content = await readPythonJson(file);
  const has = (key: string) => content instanceof Map && content.has(key);
  if (content instanceof Map && (has("simulations") || has("simulation_index") || (has("info") && has("tasks")))) {
    return withTrials(file, await readSecondEdition(file, content));
  }
  if (has("trace") && has("integrity")) refuseFile(file, "it is an exported run. Check that with tavernbench verify");
  if (!Array.isArray(content)) {
    refuseFile(
      file,
      "it is not a results file. τ-bench's is one JSON array of {task_id, reward, info, traj, trial}, and τ²-bench's is {info, tasks, simulations}",
    );
  }
  const [first] = content;
  if (first instanceof Map && (first.has("instruction") || first.has("user_scenario"))) {
    refuseFile(file, "it holds tasks, and not results. Add its folder with tavernbench datasets add");
  }
  return withTrials(file, readFirstEdition(file, content));
}

/**
 * Renumbers the trials from 0 and sorts the runs. A run with no trial number takes its position among its task's runs.
 */
function withTrials(file: string, results: Results<ParsedRun>): Results {
  if (results.runs.length === 0) refuseFile(file, "it has no results");
  const seen = new Map<string, (number | string)[]>();
  const numbered = results.runs.map((run, index) => {
    const earlier = seen.get(run.task_id) ?? [];
    const recorded_trial = run.trial ?? earlier.length;
    if (earlier.includes(recorded_trial))
      refuseFile(file, `result ${index} repeats task ${run.task_id}, trial ${recorded_trial}`);
    seen.set(run.task_id, [...earlier, recorded_trial]);
    return { ...run, recorded_trial };
  });
  const trials = [...new Set(numbered.map(({ recorded_trial }) => recorded_trial))].sort(compareNaturally);
  if (trials.length > LIMITS.trials || trials.length * seen.size > LIMITS.slots) {
    refuseFile(file, `a set holds ${LIMITS.trials} trials of a task, and ${LIMITS.slots} in all. Split the file`);
  }
  const runs = numbered.map((run) => ({ ...run, trial: trials.indexOf(run.recorded_trial) }));
  return { ...results, runs: runs.sort((a, b) => compareNaturally(a.task_id, b.task_id) || a.trial - b.trial) };
}

function compareNaturally(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number"
    ? a - b
    : String(a).localeCompare(String(b), "en", { numeric: true });
}
