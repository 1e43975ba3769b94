import betaQuantile from "@stdlib/stats-base-dists-beta-quantile";
import type { Tally } from "../protocol/report.ts";
import { type Interval, mean } from "./summaries.ts";

const TAIL_PROBABILITY = 0.025;
/** The weight, in tasks, of the prior that shrinks the variance within tasks toward the pooled variance. */
const PRIOR_TASKS = 4;

/**
 * The chance that k trials of a task all pass, averaged over tasks that each have at least k scored trials, with a
 * 95% interval in which only the trials are random. docs/statistics.md explains the method.
 */
export function passHatK(tasks: readonly Tally[], k: number): Interval {
  const value = mean(tasks.map((task) => allPass(task, k)));
  const [only] = tasks;
  if (only && tasks.length === 1) {
    // With one task the true value is p^k, so an exact interval for p gives an exact interval for it.
    const { low, high } = clopperPearson(only.passed / only.scored, only.scored);
    // A high power can round the upper bound to zero, which would claim certainty. The floor prevents that.
    return { value, low: Math.min(low ** k, value), high: Math.max(high ** k, value, Number.EPSILON) };
  }
  const blocks = tasks.length / mean(tasks.map(({ scored }) => 1 / Math.floor(scored / k)));
  return clopperPearson(value, blocks * stratificationGain(tasks, k, value));
}

/** The chance that at least one of k trials passes, which is that they do not all fail. */
export function passAtK(tasks: readonly Tally[], k: number): Interval {
  const allFail = passHatK(
    tasks.map(({ passed, scored }) => ({ passed: scored - passed, scored })),
    k,
  );
  return { value: 1 - allFail.value, low: 1 - allFail.high, high: 1 - allFail.low };
}

/** C(passed, k) / C(scored, k), as a product of ratios, so that nothing overflows. */
function allPass({ passed, scored }: Tally, k: number): number {
  if (passed < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (passed - drawn) / (scored - drawn);
  return chance;
}

/**
 * Tasks that always pass and tasks that always fail pool to one half, yet their result hardly varies. This is the
 * pooled variance over the variance within tasks, which takes 2k trials of each to estimate.
 */
function stratificationGain(tasks: readonly Tally[], k: number, value: number): number {
  const pooled = value * (1 - value);
  if (pooled < Number.EPSILON || tasks.some(({ scored }) => scored < 2 * k)) return 1;
  const within = mean(tasks.map((task) => allPass(task, k) - allPass(task, 2 * k)));
  const shrunkVariance = (tasks.length * within + PRIOR_TASKS * pooled) / (tasks.length + PRIOR_TASKS);
  return Math.max(1, pooled / shrunkVariance);
}

/** The exact binomial interval, extended to counts that are not whole. */
export function clopperPearson(value: number, n: number): Interval {
  const [passes, failures] = [value * n, (1 - value) * n];
  return {
    value,
    low: passes > 0 ? betaQuantile(TAIL_PROBABILITY, passes, failures + 1) : 0,
    high: failures > 0 ? betaQuantile(1 - TAIL_PROBABILITY, passes + 1, failures) : 1,
  };
}
