import { sum } from "../protocol/figures.ts";

export interface Interval {
  value: number;
  low: number;
  high: number;
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** Interpolates between the two nearest values. Returns null for an empty list. */
export function quantile(values: readonly number[], share: number): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below === undefined || above === undefined ? null : below + (above - below) * (position % 1);
}
