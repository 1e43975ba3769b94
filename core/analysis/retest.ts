import { sha256Hex } from "../protocol/digest.ts";
import type { Comparison, Report, ReportedSet, Tally } from "../protocol/report.ts";
import type { TrialSet } from "../protocol/trial-set.ts";
import { compareSets, UNBOUNDED } from "./comparison.ts";
import { difference } from "./difference.ts";
import type { Interval } from "./summaries.ts";
import { pooled, tally } from "./tally.ts";

export const MIN_TRIALS = 4;
/** The sample of passed tasks is as large as the number of failed ones, within these bounds. */
export const SAMPLE_SIZE = { min: 5, max: 20 };

export interface RetestPlan {
  failed_task_ids: string[];
  /** A sample of the tasks that passed every scored trial. */
  passed_task_ids: string[];
  /** How many tasks that sample was drawn from. */
  passed_tasks: number;
  trials: number;
}

export interface RetestChoices {
  /** The tasks to play in place of all that failed, such as those of one fix. */
  taskIds?: string[];
  sampleSize?: number;
  trials?: number;
  seed?: string;
}

/** The two arms' results on some of the tasks, with the changed arm's gain in pass^1. */
export interface GroupResult extends Interval {
  control: Tally;
  changed: Tally;
}

export interface Retest {
  control: ReportedSet;
  changed: ReportedSet;
  /** Its verdict is the retest's: never "better" if there is harm, and none until both arms are complete. */
  comparison: Comparison;
  plan: RetestPlan;
  failed: GroupResult | null;
  passed: GroupResult | null;
  /**
   * "clear" if the sample of passed tasks did clearly worse. "outweighs_gain" if its drop, spread over all the tasks
   * that it was drawn from, would undo a gain that is otherwise clear.
   */
  harm: "clear" | "outweighs_gain" | null;
}

/** Chooses what to play again. The same set and seed give the same plan. */
export function planRetest({ trial_set, report }: ReportedSet, choices: RetestChoices = {}): RetestPlan {
  const { failed, passed } = tasksByResult(report);
  const failed_task_ids = choices.taskIds ?? failed;
  const size = choices.sampleSize ?? Math.min(Math.max(failed_task_ids.length, SAMPLE_SIZE.min), SAMPLE_SIZE.max);
  const candidates = passed.filter((id) => !failed_task_ids.includes(id));
  const drawn = new Set(shuffled(candidates, choices.seed ?? trial_set.id).slice(0, size));
  return {
    failed_task_ids,
    passed_task_ids: candidates.filter((id) => drawn.has(id)),
    passed_tasks: candidates.length,
    trials: choices.trials ?? Math.max(trial_set.trials, MIN_TRIALS),
  };
}

/** Recovers the plan of a retest that has begun, from one of its arms and the report of the set that it retests. */
export function planOfArm(report: Report, { task_ids, trials }: TrialSet): RetestPlan {
  const { passed } = tasksByResult(report);
  return {
    failed_task_ids: task_ids.filter((id) => !passed.includes(id)),
    passed_task_ids: task_ids.filter((id) => passed.includes(id)),
    passed_tasks: passed.length,
    trials,
  };
}

/** Compares the two fresh arms. The runs that chose the tasks count for nothing, since their bad luck will not repeat. */
export function judgeRetest(plan: RetestPlan, control: ReportedSet, changed: ReportedSet): Retest {
  const compared = compareSets(control, changed);
  const [failed, passed] = [resultOn(plan.failed_task_ids, compared), resultOn(plan.passed_task_ids, compared)];
  const result = { control, changed, plan, failed, passed };
  if (!control.report.complete || !changed.report.complete)
    return { ...result, comparison: unfinished(compared), harm: null };

  const isGain = compared.verdict === "better";
  const netGain = (failed?.value ?? 0) * plan.failed_task_ids.length + (passed?.value ?? 0) * plan.passed_tasks;
  const harm = passed && passed.high < 0 ? "clear" : isGain && netGain <= 0 ? "outweighs_gain" : null;
  return { ...result, comparison: harm && isGain ? { ...compared, verdict: "no_clear_difference" } : compared, harm };
}

/** A verdict that could be read at any moment would be wrong far more often than its interval says. */
function unfinished(comparison: Comparison): Comparison {
  const message = "The retest is incomplete, and a verdict needs every run of both arms.";
  return {
    ...comparison,
    ...(comparison.difference !== null && UNBOUNDED),
    verdict: "no_clear_difference",
    no_verdict: { reason: "incomplete", message },
    comparable: false,
  };
}

function shuffled(taskIds: string[], seed: string): string[] {
  return taskIds
    .map((id) => ({ id, rank: sha256Hex(`${seed}/${id}`) }))
    .sort((one, other) => (one.rank < other.rank ? -1 : 1))
    .map(({ id }) => id);
}

function tasksByResult({ tasks }: Report): { failed: string[]; passed: string[] } {
  const where = (holds: (result: Tally) => boolean) =>
    tasks.filter(({ trials }) => holds(tally(trials))).map(({ task_id }) => task_id);
  return {
    failed: where(({ passed, scored }) => passed < scored),
    passed: where(({ passed, scored }) => scored > 0 && passed === scored),
  };
}

function resultOn(taskIds: string[], { tasks }: Comparison): GroupResult | null {
  const pairs = tasks.filter(({ task_id }) => taskIds.includes(task_id));
  if (pairs.length === 0) return null;
  const total = (side: "base" | "other") => pooled(pairs.map((pair) => pair[side]));
  return { control: total("base"), changed: total("other"), ...difference(pairs) };
}
