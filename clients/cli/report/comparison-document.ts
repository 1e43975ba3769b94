import { furtherWarnings, namesOf, pairedTaskName, verdictSentence } from "../../../core/protocol/figures.ts";
import type { Comparison, Tally } from "../../../core/protocol/report.ts";
import { conditionsText } from "./conditions.ts";
import type { Block } from "./document.ts";

export function comparisonDocument(comparison: Comparison): Block[] {
  const { base, other, tasks, changed_settings, regressed_task_ids } = comparison;
  const [baseName, otherName] = namesOf(comparison);
  const passes = ({ passed, scored }: Tally) => `${passed} of ${scored}`;
  const settings = changed_settings.map((setting) => [
    setting.name,
    setting.base ?? "(not set)",
    setting.other ?? "(not set)",
  ]);
  const results = tasks.map((task) => [
    `Passes on task ${pairedTaskName(task)}`,
    passes(task.base),
    passes(task.other),
  ]);
  const notes = [
    ...(regressed_task_ids.length > 0
      ? [`Always passed before, and failed at least once now: task ${regressed_task_ids.join(", ")}.`]
      : []),
    ...furtherWarnings(comparison).map((warning) => `Warning: ${warning}`),
  ];
  return [
    { heading: `Comparison: ${otherName} against ${baseName}` },
    { paragraph: verdictSentence(comparison) },
    ...(results.length + settings.length > 0 ? [{ table: [["", baseName, otherName], ...results, ...settings] }] : []),
    ...notes.map((paragraph) => ({ paragraph })),
    {
      items: [base, other].map(({ id, label, conditions }) => ({
        title: `Set ${label} (${id})`,
        text: conditionsText(conditions),
      })),
    },
  ];
}
