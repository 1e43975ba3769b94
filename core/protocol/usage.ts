import type { Actor } from "./action.ts";
import { sum } from "./figures.ts";
import { isJsonObject } from "./json.ts";
import type { Usage } from "./report.ts";
import type { RecordedAction } from "./trace.ts";

export const NO_USAGE: Usage = { input_tokens: null, output_tokens: null, cost_microusd: null };

/** An action's `usage` is recorded whatever it holds, so anything but a count reads as unknown. */
export function readUsage(sent: unknown): Usage {
  const count = (name: keyof Usage) => {
    const value = isJsonObject(sent) ? sent[name] : null;
    return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : null;
  };
  return {
    input_tokens: count("input_tokens"),
    output_tokens: count("output_tokens"),
    cost_microusd: count("cost_microusd"),
  };
}

/** Tokens are summed where they were reported. The cost is unknown if any tokens came without a price. */
export function totalUsage(parts: readonly Usage[]): Usage {
  const total = (name: keyof Usage) => {
    const known = parts.flatMap((part) => part[name] ?? []);
    return known.length > 0 ? Math.min(sum(known), Number.MAX_SAFE_INTEGER) : null;
  };
  const unpriced = parts.some((part) => part.cost_microusd === null && (part.input_tokens || part.output_tokens));
  return {
    input_tokens: total("input_tokens"),
    output_tokens: total("output_tokens"),
    cost_microusd: unpriced ? null : total("cost_microusd"),
  };
}

/** What these actions say that they used, or those of one player among them. */
export function usageOf(actions: readonly Pick<RecordedAction, "actor" | "request">[], player?: Actor): Usage {
  const counted = player ? actions.filter(({ actor }) => actor === player) : actions;
  return totalUsage(counted.map(({ request }) => readUsage(request.usage)));
}

export function dollarsOf({ cost_microusd }: Usage): number | null {
  return cost_microusd === null ? null : cost_microusd / 1e6;
}

/** Adds the input and output tokens. Returns null when neither count is known. */
export function sumTokens({ input_tokens, output_tokens }: Usage): number | null {
  return input_tokens === null && output_tokens === null ? null : (input_tokens ?? 0) + (output_tokens ?? 0);
}
