import { namesOf } from "../protocol/figures.ts";
import { NOT_GRADED_TEXT } from "../protocol/log-wording.ts";
import { NOT_GRADED } from "../protocol/outcome.ts";
import type { Comparison, Conditions, NoVerdict, ReportedSet, Tally } from "../protocol/report.ts";
import { ARM_SETTING } from "../protocol/trial-set.ts";
import { counted } from "../protocol/wording.ts";
import { detectableDifference, difference } from "./difference.ts";
import { findMismatches } from "./mismatches.ts";
import { type PairedTask, pairTasks } from "./pairing.ts";
import { findSelection } from "./selection.ts";
import { tally } from "./tally.ts";

/** A client that knows nothing of `no_verdict` is given an interval that rules nothing out. */
export const UNBOUNDED = { low: -1, high: 1 };

interface Options {
  /** How many comparisons are made together. The intervals then all hold at once, 95% of the time. */
  family?: number;
  /** Whether the conditions differ by design, so that it needs no warning. */
  isVaried?: boolean;
}

/** Compares trials within each task. It needs only the two reports, so one of them can come from a saved file. */
export function compareSets(base: ReportedSet, other: ReportedSet, { family = 1, isVaried }: Options = {}): Comparison {
  const paired = pairTasks(base, other);
  const tasks = scoredInBoth(paired ?? []);
  const sides = { base: sideOf(base), other: sideOf(other) };
  const [baseName, otherName] = namesOf(sides);
  const no_verdict =
    tasks.length === 0
      ? (notGraded(base) ?? notGraded(other) ?? nothingShared(paired))
      : (chosenBy(base, baseName, new Map(tasks.map((task) => [task.task_id, task.other]))) ??
        chosenBy(other, otherName, new Map(tasks.map((task) => [task.other_task_id, task.base]))));
  const interval = tasks.length > 0 ? { ...difference(tasks, family), ...(no_verdict && UNBOUNDED) } : null;

  const [before, after] = [base.report.conditions, other.report.conditions];
  const haveSameTasks = !paired || [base, other].every(({ report }) => report.tasks.length === paired.length);
  const mismatches = findMismatches(before, after, haveSameTasks);

  return {
    ...sides,
    difference: interval?.value ?? null,
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    verdict: verdictOf(interval),
    no_verdict,
    detectable_difference: interval && detectableDifference(tasks, family),
    tasks,
    regressed_task_ids: tasks
      .filter((task) => task.base.passed === task.base.scored && task.other.passed < task.other.scored)
      .map(({ task_id }) => task_id),
    changed_settings: changedSettings(before, after),
    conditions_match: mismatches.length === 0,
    comparable: !no_verdict && mismatches.every(({ isUpgrade }) => isUpgrade),
    warnings: [
      ...(no_verdict ? [no_verdict.message] : []),
      ...mismatches.filter(({ isUpgrade }) => isUpgrade || !isVaried).map(({ warning }) => warning),
      ...(no_verdict || haveSameTasks ? [] : [`Only the ${counted(tasks.length, "task")} scored in both can count.`]),
      ...[base, other].flatMap(warningsAbout),
    ],
  };
}

function sideOf({ trial_set, report }: ReportedSet): Comparison["base"] {
  return { id: trial_set.id, label: trial_set.label, conditions: report.conditions };
}

function warningsAbout({ trial_set: { id }, report }: ReportedSet): string[] {
  return [
    ...(report.complete || report.ungraded !== undefined
      ? []
      : [`${id} is incomplete: ${report.scored} of ${report.planned} scored.`]),
    ...(report.caps ?? []).map(({ message }) => `In ${id}, ${message}`),
  ];
}

function verdictOf(interval: { low: number; high: number } | null): Comparison["verdict"] {
  if (interval && interval.low > 0) return "better";
  return interval && interval.high < 0 ? "worse" : "no_clear_difference";
}

function scoredInBoth(paired: PairedTask[]): Required<Comparison["tasks"][number]>[] {
  return paired
    .map(({ base, other }) => ({
      task_id: base.task_id,
      other_task_id: other.task_id,
      base: tally(base.trials),
      other: tally(other.trials),
    }))
    .filter((task) => task.base.scored > 0 && task.other.scored > 0);
}

function notGraded({ trial_set, report }: ReportedSet): NoVerdict | null {
  if (report.ungraded === undefined) return null;
  return { reason: NOT_GRADED, message: `${trial_set.id} has no scores to compare. ${NOT_GRADED_TEXT}` };
}

function nothingShared(paired: PairedTask[] | null): NoVerdict {
  if (!paired) {
    return {
      reason: "tasks_unknown",
      message:
        "The sets are on different data, so their tasks must be paired by content, which an older or incomplete report does not give.",
    };
  }
  const why =
    paired.length > 0 ? "No task has a scored trial in both sets" : "No task has the same content in both sets";
  return { reason: "no_shared_tasks", message: `${why}, so there is nothing to compare.` };
}

/** `reruns` holds the other set's results, by the ids that the tasks have in this set. */
function chosenBy({ report }: ReportedSet, name: string, reruns: ReadonlyMap<string, Tally>): NoVerdict | null {
  const tasks = report.tasks
    .map(({ task_id, trials }) => ({ ...tally(trials), rerun: reruns.get(task_id) }))
    .filter(({ scored }) => scored > 0);
  const selection = findSelection(tasks);
  if (!selection) return null;
  const passes = (areShared: boolean) => {
    const { passed, scored } = tally(
      report.tasks.filter(({ task_id }) => reruns.has(task_id) === areShared).flatMap(({ trials }) => trials),
    );
    return `${passed} of ${scored}`;
  };
  return {
    reason: "chosen_by_results",
    message: `The shared tasks look chosen by the ${selection} of "${name}", whose trials passed ${passes(true)} times on them and ${passes(false)} on its other tasks. An unchanged agent tends to do ${selection === "failures" ? "better" : "worse"} when such tasks are tried again. Run both agents on all the tasks, or both afresh on these.`,
  };
}

function changedSettings(base: Conditions, other: Conditions): Comparison["changed_settings"] {
  const [before, after] = [namedSettings(base), namedSettings(other)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, base: before.get(name) ?? null, other: after.get(name) ?? null }))
    .filter((setting) => setting.base !== setting.other && setting.name !== `settings.${ARM_SETTING}`);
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
