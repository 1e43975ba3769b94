import { sameJson } from "../protocol/canonical-json.ts";
import type { Comparison, Conditions, ReportedSet } from "../protocol/report.ts";
import { detectableDifference, difference } from "./difference.ts";
import { tally } from "./tally.ts";

/** What must be the same for two sets to have faced the same test. */
const TEST_CONDITIONS: Record<string, (conditions: Conditions) => unknown> = {
  "scenario builds": ({ scenario }) => [scenario.id, scenario.build],
  "data sets": ({ dataset, split }) => [dataset, split],
  "simulated users": ({ user }) => user,
  "action limits": ({ max_actions }) => max_actions,
  tasks: ({ task_ids }) => task_ids.toSorted(),
};

/** Compares trials within each task. It needs only the two reports, so one of them can come from a saved file. */
export function compareSets(base: ReportedSet, other: ReportedSet): Comparison {
  const tasks = sharedTasks(base, other);
  const interval = tasks.length > 0 ? difference(tasks) : null;
  const [before, after] = [base.report.conditions, other.report.conditions];
  const mismatches = Object.entries(TEST_CONDITIONS).filter(([, read]) => !sameJson(read(before), read(after)));
  const side = ({ trial_set, report }: ReportedSet) => ({
    id: trial_set.id,
    label: trial_set.label,
    conditions: report.conditions,
  });

  return {
    base: side(base),
    other: side(other),
    difference: interval?.value ?? null,
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    verdict: verdictOf(interval),
    detectable_difference: interval && detectableDifference(tasks),
    tasks,
    regressed_task_ids: tasks
      .filter((task) => task.base.passed === task.base.scored && task.other.passed < task.other.scored)
      .map(({ task_id }) => task_id),
    changed_settings: changedSettings(before, after),
    conditions_match: mismatches.length === 0,
    warnings: [
      ...mismatches.map(([what]) => `The sets have different ${what}, so a difference may not be the agent's doing.`),
      ...[base, other]
        .filter(({ report }) => !report.complete)
        .map(({ trial_set, report }) => `${trial_set.id} is incomplete: ${report.scored} of ${report.planned} scored.`),
      ...(interval ? [] : ["No task has a scored trial in both sets, so there is nothing to compare."]),
    ],
  };
}

function verdictOf(interval: { low: number; high: number } | null): Comparison["verdict"] {
  if (interval && interval.low > 0) return "better";
  return interval && interval.high < 0 ? "worse" : "no_clear_difference";
}

function sharedTasks(base: ReportedSet, other: ReportedSet): Comparison["tasks"] {
  if (base.trial_set.scenario_id !== other.trial_set.scenario_id) return [];
  const others = new Map(other.report.tasks.map(({ task_id, trials }) => [task_id, trials]));
  return base.report.tasks
    .map(({ task_id, trials }) => ({ task_id, base: tally(trials), other: tally(others.get(task_id) ?? []) }))
    .filter((task) => task.base.scored > 0 && task.other.scored > 0);
}

function changedSettings(base: Conditions, other: Conditions): Comparison["changed_settings"] {
  const [before, after] = [namedSettings(base), namedSettings(other)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, base: before.get(name) ?? null, other: after.get(name) ?? null }))
    .filter((setting) => setting.base !== setting.other);
}

function namedSettings({ agent_metadata, settings, max_actions }: Conditions): Map<string, string> {
  const named = (group: string, values: object) =>
    Object.entries(values).map(([name, value]) => [`${group}.${name}`, String(value)] as const);
  return new Map([
    ...named("agent_metadata", agent_metadata),
    ...named("settings", settings),
    ["max_actions", String(max_actions)],
  ]);
}
