import type { GroupResult, Retest } from "../../../core/analysis/retest.ts";
import { furtherWarnings, points, verdictSentence } from "../../../core/protocol/figures.ts";
import type { Tally } from "../../../core/protocol/report.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { settingRows } from "../report/comparison-document.ts";
import type { Block } from "../report/document.ts";

/** A retest's result, which ends with its verdict. `instructions` shows how the added instructions changed. */
export function retestDocument(retest: Retest, instructions: Block[] = []): Block[] {
  const { control, changed, comparison, plan, failed, passed } = retest;
  const passes = ({ passed, scored }: Tally) => `${passed} of ${scored}`;
  const row = (name: string, group: GroupResult | null) =>
    group ? [[name, passes(group.control), passes(group.changed), comparison.no_verdict ? "" : gain(group)]] : [];
  const table = [
    ["", "Control", "Changed", comparison.no_verdict ? "" : "Points (95% interval)"],
    ...row(`${counted(plan.failed_task_ids.length, "task")} that had failed`, failed),
    ...row(`${counted(plan.passed_task_ids.length, "task")} that had passed`, passed),
    ...settingRows(comparison),
  ];
  const harmed = comparison.tasks
    .filter(({ task_id, base, other }) => plan.passed_task_ids.includes(task_id) && other.passed < base.passed)
    .map(({ task_id, base, other }) => `${task_id} (${passes(base)}, then ${passes(other)})`);
  const notes = [
    ...(harmed.length > 0 && !comparison.no_verdict
      ? [`Had passed, and did worse with the change: task ${harmed.join(", ")}.`]
      : []),
    ...(plan.passed_task_ids.length === 0 ? ["No task that had passed was played, so harm would not show."] : []),
    ...furtherWarnings(comparison).map((warning) => `Warning: ${warning}`),
    `Task by task: tavernbench compare ${control.trial_set.id} ${changed.trial_set.id}`,
  ];
  return [
    { heading: "Retest: the change against a fresh control" },
    { table },
    ...instructions,
    ...notes.map((paragraph) => ({ paragraph })),
    { paragraph: retestVerdict(retest) },
  ];
}

function retestVerdict({ comparison, harm, passed, plan }: Retest): string {
  const { verdict, no_verdict, difference, low, high, tasks } = comparison;
  if (no_verdict || difference === null || low === null || high === null) return verdictSentence(comparison);
  const figure = `on the ${counted(tasks.length, "task")} played, pass^1 differs by ${points(difference)} points (95% interval ${points(low)} to ${points(high)}).`;
  if (verdict !== "no_clear_difference") return `The change is ${verdict}: ${figure}`;
  if (!harm || !passed) return verdictSentence(comparison);
  const why =
    harm === "clear"
      ? "it harms tasks that had passed"
      : `its drop on the sample, over all ${plan.passed_tasks} tasks that had passed, would undo its gain`;
  return `The change is not better, because ${why}. In all, ${figure}`;
}

function gain({ value, low, high }: GroupResult): string {
  return `${points(value)} (${points(low)} to ${points(high)})`;
}
