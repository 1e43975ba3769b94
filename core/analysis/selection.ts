import { sum } from "../protocol/figures.ts";
import type { Tally } from "../protocol/report.ts";
import { difference, type Pair } from "./difference.ts";
import { pooled, rate } from "./tally.ts";

/** One scored task of a set. `rerun` is the other set's result on it, if that set has one. */
export interface SetTask extends Tally {
  rerun?: Tally;
}

export type Selection = "failures" | "passes";

// Each of these is a chance that tasks drawn at random would lean as far in one direction.
/** Below this, any subset looks chosen. */
const UNLIKELY = 0.005;
/** Below this, a subset looks chosen if all its tasks have the kind of result that people choose by. */
const UNLIKELY_IF_UNIFORM = 0.025;
/** Below this, a verdict needs more support. */
const SUSPECT = 0.05;

/**
 * Tells whether the tasks that another set reran look chosen by this set's results. Luck does not repeat, so an
 * unchanged agent does better on the tasks that it failed, and worse on those that it passed. `tasks` must be in the
 * set's order. docs/statistics.md explains the method.
 */
export function findSelection(tasks: readonly SetTask[]): Selection | null {
  if (tasks.every(({ rerun }) => rerun) || !tasks.some(({ rerun }) => rerun)) return null;
  if (looksChosenByFailures(tasks)) return "failures";
  const mirrored = tasks.map((task) => ({ ...mirror(task), rerun: task.rerun && mirror(task.rerun) }));
  return looksChosenByFailures(mirrored) ? "passes" : null;
}

function looksChosenByFailures(tasks: readonly SetTask[]): boolean {
  const chosen = tasks.filter(({ rerun }) => rerun);
  const isUniform = [failedOnce, neverPassed].some((holds) => chosen.every(holds) && !tasks.every(holds));
  // The first tasks of a set may really be its hardest, and choosing by results would hardly pick just those.
  const isPrefix = tasks.slice(0, chosen.length).every(({ rerun }) => rerun);
  if (isPrefix && !isUniform) return false;

  const chance = chanceOfSoLow(tasks.map(rate), chosen.map(rate));
  if (chance <= (isUniform ? UNLIKELY_IF_UNIFORM : UNLIKELY)) return true;
  const hasEveryFailure = tasks.filter(failedOnce).every(({ rerun }) => rerun);
  return (isUniform || hasEveryFailure || chance <= SUSPECT) && gainRestsOnChoice(tasks);
}

/**
 * A few failed tasks cannot be told from a few honest ones. On either, an unchanged agent is not expected to beat its
 * rate on the whole set, so a clear gain is believed only if it is also clear against that rate.
 */
function gainRestsOnChoice(tasks: readonly SetTask[]): boolean {
  const pairs = tasks.flatMap((task): Pair[] => (task.rerun ? [{ base: task, other: task.rerun }] : []));
  const againstWhole = { base: pooled(tasks), other: pooled(pairs.map(({ other }) => other)) };
  return difference(pairs).low > 0 && difference([againstWhole]).low <= 0;
}

/** Bounds the chance that a random draw from `all` has as many low rates as `drawn`, wherever "low" is taken to end. */
function chanceOfSoLow(all: number[], drawn: number[]): number {
  const tail = hypergeometricTail(all.length, drawn.length);
  const upTo = (limit: number, rates: number[]) => rates.filter((value) => value <= limit).length;
  const chanceAt = (limit: number) => tail(upTo(limit, all), upTo(limit, drawn));
  const highest = Math.max(...all);
  const limits = [...new Set(all)].filter((limit) => limit < highest);
  // Trying several limits gives luck several chances. The draw's own highest rate is one test, and needs no allowance.
  return Math.min(chanceAt(Math.max(...drawn)), ...limits.map((limit) => limits.length * chanceAt(limit)));
}

/** The chance that `draws` of `total` items, of which `marked` are marked, include at least `least` marked ones. */
function hypergeometricTail(total: number, draws: number): (marked: number, least: number) => number {
  let logProduct = 0;
  const logFactorials = Array.from({ length: total + 1 }, (_, n) => (logProduct += Math.log(Math.max(n, 1))));
  const logFactorial = (n: number) => logFactorials[n] ?? Number.POSITIVE_INFINITY;
  const logChoose = (n: number, k: number) => logFactorial(n) - logFactorial(k) - logFactorial(n - k);
  return (marked, least) =>
    sum(
      Array.from({ length: draws - least + 1 }, (_, more) =>
        Math.exp(
          logChoose(marked, least + more) + logChoose(total - marked, draws - least - more) - logChoose(total, draws),
        ),
      ),
    );
}

function failedOnce({ passed, scored }: Tally): boolean {
  return passed < scored;
}

function neverPassed({ passed }: Tally): boolean {
  return passed === 0;
}

function mirror({ passed, scored }: Tally): Tally {
  return { passed: scored - passed, scored };
}
