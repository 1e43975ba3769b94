import type { Owner } from "../protocol/cause.ts";
import { sum } from "../protocol/figures.ts";
import type { Fix, FixSummary } from "../protocol/fix.ts";
import type { Tally } from "../protocol/report.ts";

const EXAMPLES = 3;

export interface FixableRun {
  run_id: string | null;
  task_id: string;
  cause_action_sequence: number | null;
  /** Null unless the run failed for a reason that is more than a guess. */
  fix?: (FixSummary & { owner: Owner }) | null;
}

/** Groups failed runs by what would mend them. The largest gain comes first, and the agent's come before the others. */
export function groupFixes(runs: readonly FixableRun[], tasks: readonly (Tally & { task_id: string })[]): Fix[] {
  const scoredTasks = tasks.filter(({ scored }) => scored > 0);
  // pass^1 is a mean over tasks, so a run counts for more in a task that has fewer scored trials.
  const worth = new Map(scoredTasks.map(({ task_id, scored }) => [task_id, 1 / scored / scoredTasks.length]));
  const failures = runs.flatMap(({ fix, run_id, task_id, cause_action_sequence }) =>
    fix && run_id ? { ...fix, run_id, task_id, action_sequence: cause_action_sequence } : [],
  );
  const groups = Map.groupBy(failures, ({ owner, title }) => `${owner} ${title}`);
  const fixes = [...groups.values()].map((group): Fix => {
    const { title, owner } = group[0] as (typeof group)[number];
    const mendable = group.filter(({ has_other_fault }) => owner === "agent" && !has_other_fault);
    // Among equally good examples, the tasks that fail this way most often are the most typical.
    const byTask = [...Map.groupBy(group, ({ task_id }) => task_id)].sort(([, a], [, b]) => b.length - a.length);
    const examples = byTask
      .flatMap(([, own]) => own.toSorted((a, b) => merit(b) - merit(a)).slice(0, 1))
      .sort((a, b) => merit(b) - merit(a))
      .slice(0, EXAMPLES);
    return {
      title,
      owner,
      run_ids: group.map(({ run_id }) => run_id),
      task_ids: tasks.map(({ task_id }) => task_id).filter((id) => byTask.some(([own]) => own === id)),
      max_gain: Number(sum(mendable.map(({ task_id }) => worth.get(task_id) ?? 0)).toFixed(10)),
      // Runs can break different sentences of one rule, and this one is shown just above the first example.
      policy: [...examples, ...group].find(({ policy }) => policy !== null)?.policy ?? null,
      examples: examples.map(({ run_id, action_sequence, message, quote }) => ({
        run_id,
        action_sequence,
        message,
        quote,
      })),
    };
  });
  return fixes.sort(
    (a, b) =>
      b.max_gain - a.max_gain ||
      Number(b.owner === "agent") - Number(a.owner === "agent") ||
      b.run_ids.length - a.run_ids.length ||
      a.title.localeCompare(b.title),
  );
}

/** A whole statement shows the agent's reasoning, where a heading, a question or a call does not. */
function merit({ quote, has_other_fault }: FixSummary): number {
  return 2 * (quote === null ? 0 : quote.endsWith(".") ? 2 : 1) + Number(!has_other_fault);
}
