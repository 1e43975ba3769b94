import type { ReportedSet, Usage } from "../../../core/protocol/report.ts";
import type { Budget } from "../../../core/protocol/trial-set.ts";
import { totalUsage, usageOf } from "../../../core/protocol/usage.ts";
import type { Pricing } from "../../../models/prices.ts";
import type { Client } from "../../../sdk/client.ts";
import { AgentError, UsageError } from "../errors.ts";
import type { AgentFlags } from "./flags.ts";

/** The cap and the price that are in force: each is its flag's, or else the one that the set has recorded. */
export function budgetOf({ maxCost, price }: AgentFlags, recorded?: Budget): Budget | undefined {
  if (maxCost === undefined && !price) return recorded;
  return {
    ...recorded,
    ...(maxCost !== undefined && { max_cost_microusd: capMicrousd(maxCost) }),
    ...(price && { price: { input: price[0], output: price[1] } }),
  };
}

/** What a set's agent has used so far. The report lacks the runs that a crashed runner left active. */
export async function usageSoFar(client: Client, { trial_set, report }: ReportedSet): Promise<Usage> {
  const parts = [report.effort.agent];
  for await (const { id } of client.runs({ trial_set_id: trial_set.id, status: "active" })) {
    const { history } = await client.getRun(id);
    parts.push(usageOf(history, "agent"));
  }
  return totalUsage(parts);
}

/** Tokens that were used before the model had a price still count toward a cap, at the price that it has now. */
export function costMicrousd(usage: Usage, pricing: Pricing): number {
  const tokens = { input_tokens: usage.input_tokens ?? 0, output_tokens: usage.output_tokens ?? 0 };
  return usage.cost_microusd ?? pricing(tokens) ?? 0;
}

export function capMicrousd(maxCost: number): number {
  return Math.min(Math.round(maxCost * 1e6), Number.MAX_SAFE_INTEGER);
}

export function unknownPrice(model: string): UsageError {
  return new UsageError(`--max-cost needs a price, and that of ${model} is unknown. Give it with --price.`);
}

export function noTokenCounts(model: string): AgentError {
  return new AgentError(`--max-cost needs token counts, and ${model} gave none.`);
}
