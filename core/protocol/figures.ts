import type { Comparison, Estimate, ReportedSet, Usage } from "./report.ts";
import { setNames } from "./set-names.ts";

/** Formats a share as a percentage. Only exactly 0 and exactly 1 are shown as 0% and 100%. */
export function percent(share: number | null): string {
  if (share === null) return "n/a";
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${(100 * share).toFixed(1)}%`;
}

export function points(difference: number): string {
  return `${difference > 0 ? "+" : ""}${(100 * difference).toFixed(1)}`;
}

export function range({ low, high }: Estimate): string {
  return low === null ? "" : `${percent(low)} to ${percent(high)}`;
}

/** Says how many tasks a figure is over, if some had too few scored trials to count. It is empty otherwise. */
export function overTasks({ value, tasks, left_out }: Estimate): string {
  return value !== null && left_out.length > 0 ? `over ${tasks} of ${tasks + left_out.length} tasks` : "";
}

export function withTasks(estimate: Estimate | undefined): string {
  return estimate ? `${percent(estimate.value)} ${overTasks(estimate)}`.trimEnd() : "n/a";
}

export function withRange(estimate: Estimate | undefined): string {
  if (!estimate || estimate.value === null) return "n/a";
  return `${percent(estimate.value)} (${range(estimate)}) ${overTasks(estimate)}`.trimEnd();
}

/** Names the tasks that drop out of a curve, at each k at which some do. */
export function leftOutSentences(curve: Estimate[]): string[] {
  return curve.flatMap(({ k, left_out }, index) => {
    const earlier = new Set(curve[index - 1]?.left_out);
    const dropped = left_out.filter((id) => !earlier.has(id));
    const tasks = `${dropped.length === 1 ? "task" : "tasks"} ${dropped.join(", ")}`;
    const also = earlier.size > 0 ? "also " : "";
    return dropped.length > 0 ? `From k = ${k}, the figures ${also}leave out ${tasks}, for too few scored trials.` : [];
  });
}

/** The values of k to display: each up to 8, then the powers of two, and `trials` itself. */
export function shownKs(trials: number): number[] {
  return Array.from({ length: trials }, (_, index) => index + 1).filter(
    (k) => k <= 8 || k === trials || Number.isInteger(Math.log2(k)),
  );
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
}

/** Formats the cost in dollars. Returns null for an unknown cost, which must not be shown as zero. */
export function costText({ cost_microusd }: Usage): string | null {
  return cost_microusd === null ? null : `$${(cost_microusd / 1e6).toFixed(4)}`;
}

export function usageText(usage: Usage): string {
  const { input_tokens, output_tokens, cost_microusd } = usage;
  if (input_tokens === null && output_tokens === null)
    return cost_microusd === null ? "not reported" : `${costText(usage)}, with no count of tokens`;
  return `${input_tokens ?? "unknown"} tokens in, ${output_tokens ?? "unknown"} out, ${costText(usage) ?? "an unknown cost"}`;
}

/** Names each cap that a set has hit in a sentence, with an example run if there is one. */
export function capNotes({ trial_set, report }: ReportedSet): { message: string; runId?: string }[] {
  const [limit, spent] = [trial_set.budget?.max_cost_microusd, report.effort.agent.cost_microusd];
  const isSpent = !report.complete && limit !== undefined && spent !== null && spent >= limit;
  return [
    ...(report.caps ?? []).map(({ message, run_ids }) => ({ message, runId: run_ids[0] })),
    ...(isSpent
      ? [{ message: `The agent has cost $${spent / 1e6}, and the set's --max-cost is $${limit / 1e6}.` }]
      : []),
  ];
}

export function capsText(reported: ReportedSet): string {
  return capNotes(reported)
    .map(({ message }) => message)
    .join(" ");
}

export function verdictSentence(comparison: Comparison): string {
  const { verdict, no_verdict, difference, low, high, detectable_difference } = comparison;
  if (no_verdict) return `No verdict. ${no_verdict.message}`;
  if (difference === null || low === null || high === null) return "There is nothing to compare.";
  const figure = `pass^1 differs by ${points(difference)} points (95% interval ${points(low)} to ${points(high)}).`;
  if (verdict !== "no_clear_difference") return `"${namesOf(comparison)[1]}" is ${verdict}: ${figure}`;
  const sensitivity =
    detectable_difference === null
      ? "Sets this small would not reliably show even the largest difference."
      : `Sets of this size would show a difference of ${Math.ceil(100 * detectable_difference)} points 4 times in 5, and smaller ones less often.`;
  return `No clear difference: ${figure} ${sensitivity}`;
}

/** The warnings that `verdictSentence` has not already given. */
export function furtherWarnings({ warnings, no_verdict }: Comparison): string[] {
  return warnings.filter((warning) => warning !== no_verdict?.message);
}

export function pairedTaskName({ task_id, other_task_id = task_id }: Comparison["tasks"][number]): string {
  return other_task_id === task_id ? task_id : `${task_id} (${other_task_id} in the second set)`;
}

/** Names the two sets by label, and by what differs when their labels are equal, as they are if one command made both. */
export function namesOf({ base, other }: Pick<Comparison, "base" | "other">): [string, string] {
  const names = setNames([base, other].map(({ conditions, ...side }) => ({ ...conditions, ...side })));
  return [names.get(base.id) ?? base.label, names.get(other.id) ?? other.label];
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
