import { isBuiltIn, SAMPLE_NOTICE } from "../../../protocol/dataset.ts";
import type { Conditions, Estimate, Usage } from "../../../protocol/report.ts";
import { BUILT_IN_AGENTS, builtInName } from "../../agents/built-in.ts";

/** Never rounds to 0% or 100% what is not. */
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

export function withRange(estimate: Estimate | undefined): string {
  return estimate && estimate.value !== null ? `${percent(estimate.value)} (${range(estimate)})` : "n/a";
}

/** Each k up to 8, and then doubling. */
export function shownKs(trials: number): number[] {
  return Array.from({ length: trials }, (_, index) => index + 1).filter(
    (k) => k <= 8 || k === trials || Number.isInteger(Math.log2(k)),
  );
}

export function usageText({ input_tokens, output_tokens, cost_microusd }: Usage): string {
  if (input_tokens === null && output_tokens === null && cost_microusd === null) return "not reported";
  const cost = cost_microusd === null ? "an unknown cost" : `$${(cost_microusd / 1e6).toFixed(4)}`;
  return `${input_tokens ?? "unknown"} tokens in, ${output_tokens ?? "unknown"} out, ${cost}`;
}

export function agentText({ agent_metadata, played_by }: Conditions, { brief = false } = {}): string {
  const name = builtInName(agent_metadata);
  if (name) return brief ? `${name} (scripted)` : `${name} (a script that ${BUILT_IN_AGENTS[name].about})`;
  const { agent_name, model } = agent_metadata;
  if (brief && agent_name && model) return `${agent_name}, ${model}`;
  return agent_name ?? (played_by.join(" and ") || model || "unnamed");
}

/** One sentence, for every format. */
export function conditionsText(conditions: Conditions): string {
  const { scenario, task_ids, max_actions, dataset, split, user, agent_metadata, settings, origin } = conditions;
  const { agent_name: _name, ...metadata } = agent_metadata;
  const parts = [
    `${scenario.id} at build ${scenario.build.slice(0, 12)}`,
    task_ids.length === 1 ? `task ${task_ids[0]}` : `${task_ids.length} tasks`,
    `at most ${max_actions} actions`,
    dataset
      ? `${isBuiltIn(dataset) ? `the ${SAMPLE_NOTICE} (${dataset})` : `data set ${dataset}`}, split ${split}`
      : "no data set",
    user ? `user ${Object.values(user).join(" ")}` : "no simulated user",
    `${origin === "import" ? "imported" : origin} runs`,
    `agent ${agentText(conditions)}`,
    ...[...Object.entries(metadata), ...Object.entries(settings)].map(([name, value]) => `${name}=${value}`),
  ];
  return `The figures hold for these conditions alone: ${parts.join(", ")}.`;
}
