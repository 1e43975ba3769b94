import erfcinv from "@stdlib/math-base-special-erfcinv";
import { sum } from "../protocol/figures.ts";
import type { Tally } from "../protocol/report.ts";
import { type Interval, mean } from "./summaries.ts";
import { rate } from "./tally.ts";

/** One task's results in two sets. Each side has at least one scored trial. */
export interface Pair {
  base: Tally;
  other: Tally;
}

const FALSE_ALARMS = 0.05;
/** The one-sided z-score for a power of 80%. */
const Z_POWER = 0.841621;
/**
 * The continuity correction, as a share of one trial's effect on the difference. Without it, 3 of 4 against 0 of 4
 * would count as a clear difference.
 */
const CONTINUITY_SHARE = 0.25;

/**
 * The mean over tasks of the other set's pass rate minus the base's, with its 95% score interval (Miettinen and
 * Nurminen, stratified by task): all the true differences that the results would not reject. The intervals of a `family`
 * of comparisons are wider, so that they all hold at once.
 */
export function difference(pairs: readonly Pair[], family = 1): Interval {
  const z = criticalZ(family);
  const value = mean(pairs.map(({ base, other }) => rate(other) - rate(base)));
  const correction = continuityCorrection(pairs);
  const rejects = (trueDifference: number) =>
    Math.abs(value - trueDifference) - correction > z * standardError(pairs, trueDifference, samplingVariance);
  return { value, low: boundary(value, -1, rejects), high: boundary(value, 1, rejects) };
}

/** The smallest true difference, in the harder direction, that sets like these would call clear 4 times in 5. */
export function detectableDifference(pairs: readonly Pair[], family = 1): number | null {
  const z = criticalZ(family);
  const correction = continuityCorrection(pairs);
  const detected = (trueDifference: number) =>
    Math.abs(trueDifference) - correction >
    z * standardError(pairs, trueDifference, pooledVariance) +
      Z_POWER * standardError(pairs, trueDifference, samplingVariance);
  if (!detected(1)) return null;
  return Math.max(boundary(0, 1, detected), -boundary(0, -1, detected));
}

/** The two-sided z-score, with Bonferroni's allowance for several comparisons. It is 1.96 for one. */
function criticalZ(family: number): number {
  return Math.SQRT2 * erfcinv(FALSE_ALARMS / family);
}

type Rates = [base: number, other: number];
type Variance = (pair: Pair, rates: Rates) => number;

const samplingVariance: Variance = ({ base, other }, [p, q]) =>
  (p * (1 - p)) / base.scored + (q * (1 - q)) / other.scored;

/** The variance that the test would estimate from these rates, under the hypothesis that the sets do not differ. */
const pooledVariance: Variance = (pair, [p, q]) => {
  const both = (p * pair.base.scored + q * pair.other.scored) / trials(pair);
  return samplingVariance(pair, [both, both]);
};

function standardError(pairs: readonly Pair[], trueDifference: number, variance: Variance): number {
  const unbiased = (pair: Pair) =>
    (variance(pair, likeliestRates(pair, trueDifference)) * trials(pair)) / (trials(pair) - 1);
  return Math.sqrt(sum(pairs.map(unbiased))) / pairs.length;
}

/** The two rates that fit a task's results best, given that they are `gap` apart. They are the root of a cubic. */
function likeliestRates({ base, other }: Pair, gap: number): Rates {
  const [p, q, ratio] = [rate(base), rate(other), base.scored / other.scored];
  const a = 1 + ratio;
  const b = -(a + q + ratio * p + gap * (ratio + 2));
  const c = gap * gap + gap * (2 * q + a) + q + ratio * p;
  const d = -q * gap * (1 + gap);
  const v = (b / (3 * a)) ** 3 - (b * c) / (6 * a * a) + d / (2 * a);
  const u = Math.sqrt(Math.max(0, (b / (3 * a)) ** 2 - c / (3 * a)));
  const angle = (Math.PI + Math.acos(u > 0 ? clamp(v / u ** 3, -1, 1) : 0)) / 3;
  const otherRate = clamp(2 * u * Math.cos(angle) - b / (3 * a), Math.max(0, gap), Math.min(1, 1 + gap));
  return [clamp(otherRate - gap, 0, 1), otherRate];
}

/** Finds by bisection the point between `from` and `to` at which `holds` becomes true, or `to` if it never does. */
function boundary(from: number, to: number, holds: (point: number) => boolean): number {
  let [inside, outside] = [from, to];
  while (Math.abs(outside - inside) > 1e-6) {
    const middle = (inside + outside) / 2;
    if (holds(middle)) outside = middle;
    else inside = middle;
  }
  return outside;
}

function continuityCorrection(pairs: readonly Pair[]): number {
  return (CONTINUITY_SHARE * mean(pairs.map(({ base, other }) => 1 / base.scored + 1 / other.scored))) / pairs.length;
}

function trials({ base, other }: Pair): number {
  return base.scored + other.scored;
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}
