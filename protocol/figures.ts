import type { Estimate, Usage } from "./report.ts";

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
