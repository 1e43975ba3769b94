import { furtherWarnings, namesOf, pairedTaskName, verdictSentence } from "../../../core/protocol/figures.ts";
import { INSTRUCTIONS_SETTING } from "../../../core/protocol/instructions.ts";
import type { Comparison, Tally } from "../../../core/protocol/report.ts";
import { shortHash } from "../agent/instructions.ts";
import { conditionsText } from "./conditions.ts";
import type { Block } from "./document.ts";

/** `instructions` shows how the added instructions changed, which a comparison alone does not tell. */
export function comparisonDocument(comparison: Comparison, instructions: Block[] = []): Block[] {
  const { base, other, tasks, regressed_task_ids } = comparison;
  const [baseName, otherName] = namesOf(comparison);
  const passes = ({ passed, scored }: Tally) => `${passed} of ${scored}`;
  const settings = settingRows(comparison);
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
    ...instructions,
    ...notes.map((paragraph) => ({ paragraph })),
    {
      items: [base, other].map(({ id, conditions }) => ({
        title: `Set ${id === base.id ? baseName : otherName} (${id})`,
        text: conditionsText(conditions),
      })),
    },
  ];
}

export function settingRows({ changed_settings }: Comparison): string[][] {
  return changed_settings.map(({ name, base, other }) => {
    const shown = name === `settings.${INSTRUCTIONS_SETTING}` ? shortHash : String;
    return [name, ...[base, other].map((value) => (value === null ? "(not set)" : shown(value)))];
  });
}
