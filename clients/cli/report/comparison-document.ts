import { points } from "../../../protocol/figures.ts";
import type { Comparison, Tally } from "../../../protocol/report.ts";
import { conditionsText } from "./conditions.ts";
import type { Block } from "./document.ts";

export function comparisonDocument(comparison: Comparison): Block[] {
  const { base, other, tasks, changed_settings, regressed_task_ids, warnings } = comparison;
  const [baseName, otherName] = namesOf(comparison);
  const passes = ({ passed, scored }: Tally) => `${passed} of ${scored}`;
  const settings = changed_settings.map((setting) => [
    setting.name,
    setting.base ?? "(not set)",
    setting.other ?? "(not set)",
  ]);
  const results = tasks.map((task) => [`Passes on task ${task.task_id}`, passes(task.base), passes(task.other)]);
  const notes = [
    ...(regressed_task_ids.length > 0
      ? [`Always passed before, and failed at least once now: task ${regressed_task_ids.join(", ")}.`]
      : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return [
    { heading: `Comparison: ${otherName} against ${baseName}` },
    { paragraph: verdictSentence(comparison) },
    { table: [["", baseName, otherName], ...results, ...settings] },
    ...notes.map((paragraph) => ({ paragraph })),
    {
      items: [base, other].map(({ id, label, conditions }) => ({
        title: `Set ${label} (${id})`,
        text: conditionsText(conditions),
      })),
    },
  ];
}

export function verdictSentence(comparison: Comparison): string {
  const { verdict, difference, low, high, detectable_difference } = comparison;
  if (difference === null || low === null || high === null) return "There is nothing to compare.";
  const figure = `pass^1 differs by ${points(difference)} points (95% interval ${points(low)} to ${points(high)}).`;
  if (verdict !== "no_clear_difference") return `"${namesOf(comparison)[1]}" is ${verdict}: ${figure}`;
  const reach =
    detectable_difference === null
      ? "Sets this small would not reliably show even the largest difference."
      : `Sets of this size would show a difference of ${Math.ceil(100 * detectable_difference)} points 4 times in 5, and smaller ones less often.`;
  return `No clear difference: ${figure} ${reach}`;
}

/** Two runs of one command have one label, and then only their ids tell them apart. */
function namesOf({ base, other }: Comparison): [string, string] {
  return base.label === other.label ? [base.id, other.id] : [base.label, other.label];
}
