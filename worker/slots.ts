import type { Scenario } from "../core/episode/scenario.ts";
import { ApiError, invalidField } from "../core/protocol/api-error.ts";
import type { StartRequest } from "../core/protocol/run.ts";
import { type TrialSet, trialsOf } from "../core/protocol/trial-set.ts";
import type { RunRow } from "../store/run-row.ts";

const MAX_TASKS_NAMED = 10;

/** Resolves the task and the trial that a run names in its set. `prefix` is where the request has those two fields. */
export function requireSlot(
  set: TrialSet,
  scenario: Scenario,
  { task_id: name, trial }: Pick<StartRequest, "task_id" | "trial">,
  prefix = "",
): { task_id: string; trial: number } {
  if (!name) throw invalidField(`${prefix}task_id`, "A run in a trial set needs a task_id.");
  const [task_id = name] = set.task_ids.includes(name) ? [] : byPosition(scenario, set.split, [name]);
  if (!set.task_ids.includes(task_id)) throw unknownTask(`${prefix}task_id`, "The trial set", set.task_ids);
  const trials = trialsOf(set, set.task_ids.indexOf(task_id));
  if (typeof trial !== "number" || trial >= trials)
    throw invalidField(`${prefix}trial`, `A run in this trial set needs a trial from 0 to ${trials - 1}.`);
  return { task_id, trial };
}

export function trialTaken({ id, status }: Pick<RunRow, "id" | "status">): ApiError {
  const message = `That trial is held by ${id}, which is ${status === "active" ? "active" : "scored"}. Only an unscored run can be replaced.`;
  return new ApiError("trial_taken", message, { run_id: id, status });
}

/** Translates upstream task ids into the positional ids that runs use. Any other name is returned unchanged. */
export function byPosition({ tasks }: Scenario, split: string | null, names: string[]): string[] {
  const upstreamId = tasks?.upstreamId;
  if (!upstreamId || split === null) return names;
  const known = tasks.ids(split);
  const positions = new Map([
    ...known.map((task_id) => [upstreamId({ split, task_id }), task_id] as const),
    ...known.map((id) => [id, id] as const),
  ]);
  return names.map((name) => positions.get(name) ?? name);
}

export function unknownTask(field: string, owner: string, known: string[]): ApiError {
  const named = known
    .slice(0, MAX_TASKS_NAMED)
    .map((id) => `"${id}"`)
    .join(", ");
  return invalidField(
    field,
    `${field} names an unknown task. ${owner} has ${named}${known.length > MAX_TASKS_NAMED ? " and more" : ""}.`,
  );
}
