import betaQuantile from "@stdlib/stats-base-dists-beta-quantile";
import type { Tally } from "../protocol/report.ts";
import { type Interval, mean } from "./summaries.ts";

const TAIL = 0.025;
/** How many tasks' worth of doubt is added before believing that tasks are steadier than their pooled rate. */
const PRIOR_TASKS = 4;

/**
 * The chance that k trials of a task all pass, averaged over tasks that each have at least k scored trials, with a
 * 95% interval in which only the trials are random. docs/statistics.md explains the method.
 */
export function passHatK(tasks: readonly Tally[], k: number): Interval {
  const value = mean(tasks.map((task) => allPass(task, k)));
  const [only] = tasks;
  if (only && tasks.length === 1) {
    // With one task the truth is p^k, so an exact interval for p is one for it too.
    const { low, high } = clopperPearson(only.passed / only.scored, only.scored);
    // The floor keeps a high power from rounding the interval away, into a certainty.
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
  const doubted = (tasks.length * within + PRIOR_TASKS * pooled) / (tasks.length + PRIOR_TASKS);
  return Math.max(1, pooled / doubted);
}

/** The exact binomial interval, extended to counts that are not whole. */
export function clopperPearson(value: number, n: number): Interval {
  const [passes, failures] = [value * n, (1 - value) * n];
  return {
    value,
    low: passes > 0 ? betaQuantile(TAIL, passes, failures + 1) : 0,
    high: failures > 0 ? betaQuantile(1 - TAIL, passes + 1, failures) : 1,
  };
}
