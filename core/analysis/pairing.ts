import type { Report, ReportedSet } from "../protocol/report.ts";

type ReportedTask = Report["tasks"][number];

export interface PairedTask {
  base: ReportedTask;
  other: ReportedTask;
}

/**
 * Finds the tasks that two sets have in common, in the base's order. An id names a task only within one split of one
 * data set, so anywhere else tasks are paired by their content. Returns null when that is needed and a report lacks it.
 */
export function pairTasks(base: ReportedSet, other: ReportedSet): PairedTask[] | null {
  const [before, after] = [base.trial_set, other.trial_set];
  if (before.scenario_id !== after.scenario_id) return [];
  const isSameSplit = before.dataset === after.dataset && before.split === after.split;
  const keyOf = (task: ReportedTask) => (isSameSplit ? task.task_id : task.content_digest);
  if ([base, other].some(({ report }) => report.tasks.some((task) => keyOf(task) === undefined))) return null;

  // A split may hold one task twice, and each copy's trials must count only once.
  const unpaired = Map.groupBy(other.report.tasks, keyOf);
  return base.report.tasks.flatMap((task) => {
    const partner = unpaired.get(keyOf(task))?.shift();
    return partner ? { base: task, other: partner } : [];
  });
}
