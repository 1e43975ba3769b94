import { detectableDifference, difference } from "../../core/analysis/difference.ts";
import { clopperPearson, passAtK, passHatK } from "../../core/analysis/pass-k.ts";
import { findSelection } from "../../core/analysis/selection.ts";
import { mean } from "../../core/analysis/summaries.ts";
import { sample as draw, seededRandom } from "../../core/episode/random.ts";

const spread = (count, from, to) =>
  Array.from({ length: count }, (_, index) => from + ((to - from) * (index + 0.5)) / count);
const cycle = (count, ...rates) => Array.from({ length: count }, (_, index) => rates[index % rates.length]);

/** The true pass rates of a set's tasks, by kind of set. */
export function worlds(tasks) {
  return {
    ...Object.fromEntries([0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99].map((rate) => [`all ${rate}`, cycle(tasks, rate)])),
    "mixed, 0 to 1": spread(tasks, 0, 1),
    "mixed, 0.6 to 1": spread(tasks, 0.6, 1),
    "0.03 or 0.97": cycle(tasks, 0.97, 0.03),
    "0.1 or 1": cycle(tasks, 1, 0.1),
    "0 or 0.9": cycle(tasks, 0.9, 0),
    "0, 0.5 or 1": cycle(tasks, 0.5, 0, 1, 1, 0),
  };
}

export const SIZES = [1, 10, 50].flatMap((tasks) => [4, 8].map((trials) => ({ tasks, trials })));

function sample(rates, trials, random) {
  return rates.map((rate) => {
    let passed = 0;
    for (let trial = 0; trial < trials; trial++) if (random() < rate) passed++;
    return { passed, scored: trials };
  });
}

const FIGURES = [
  { name: "pass^", estimate: passHatK, truth: (rate, k) => rate ** k },
  { name: "pass@", estimate: passAtK, truth: (rate, k) => 1 - (1 - rate) ** k },
];

/** For each world and k: how often the interval covers the truth, and its width over Clopper-Pearson's. */
export function simulateCoverage({ tasks, trials }, repeats) {
  return Object.entries(worlds(tasks)).flatMap(([world, rates]) => {
    const random = seededRandom(`coverage ${tasks} ${trials} ${world}`);
    const samples = Array.from({ length: repeats }, () => sample(rates, trials, random));
    const ks = [...new Set([1, 2, trials / 2, trials])];
    return FIGURES.flatMap(({ name, estimate, truth }) =>
      ks.map((k) => {
        const target = mean(rates.map((rate) => truth(rate, k)));
        const intervals = samples.map((tallies) => estimate(tallies, k));
        const widths = intervals.slice(0, 200).map(({ value, low, high }) => {
          const reference = clopperPearson(value, tasks * Math.floor(trials / k));
          return (high - low) / (reference.high - reference.low);
        });
        const coverage = mean(intervals.map(({ low, high }) => Number(low <= target && target <= high)));
        return { world, figure: name + k, coverage, meanWidth: mean(widths) };
      }),
    );
  });
}

/** Compares two sets again and again: how often they are called different, and how often the interval is right. */
export function simulateComparison(baseRates, otherRates, trials, repeats) {
  const random = seededRandom(`comparison ${baseRates} ${otherRates} ${trials}`);
  const truth = mean(otherRates) - mean(baseRates);
  const results = Array.from({ length: repeats }, () => {
    const others = sample(otherRates, trials, random);
    return difference(sample(baseRates, trials, random).map((base, index) => ({ base, other: others[index] })));
  });
  return {
    calledDifferent: mean(results.map(({ low, high }) => Number(low > 0 || high < 0))),
    coverage: mean(results.map(({ low, high }) => Number(low <= truth && truth <= high))),
  };
}

/** How often a difference of the size that a comparison at one half says it could show is in fact shown. */
export function simulatePower({ tasks, trials }, repeats) {
  const half = { passed: trials / 2, scored: trials };
  const gap = detectableDifference(cycle(tasks, { base: half, other: half }));
  return (
    gap && {
      gap,
      power: simulateComparison(cycle(tasks, 0.5 - gap / 2), cycle(tasks, 0.5 + gap / 2), trials, repeats)
        .calledDifferent,
    }
  );
}

const failed = ({ passed, scored }) => passed < scored;
const someOf = (tasks, random) => draw(random, tasks, 1 + Math.floor(random() * tasks.length));

/** Ways to pick the tasks of a second set from those of a first. */
export const CHOICES = {
  "all that failed": (tasks) => tasks.filter(failed),
  "some that failed": (tasks, random) => someOf(tasks.filter(failed), random),
  "all that failed, and two more": (tasks) => [
    ...tasks.filter(failed),
    ...tasks.filter((task) => !failed(task)).slice(-2),
  ],
  "all that passed": (tasks) => tasks.filter((task) => !failed(task)),
  "some that passed": (tasks, random) =>
    someOf(
      tasks.filter((task) => !failed(task)),
      random,
    ),
};
export const HONEST_CHOICES = {
  "the first ten": (tasks) => tasks.slice(0, 10),
  "ten at random": (tasks, random) => draw(random, tasks, 10),
};

/**
 * Plays a set, and then 8 trials of the tasks that `choose` picks, by an agent whose rates are higher by `gain`. Gives
 * how often the two would be called different with no check, how often they are, and how often there is no verdict.
 */
export function simulateSelection(allRates, trials, choose, repeats, gain = 0) {
  const random = seededRandom(`selection ${allRates} ${trials} ${gain}`);
  const results = Array.from({ length: repeats }, () => {
    const rates = draw(random, allRates, allRates.length);
    const tasks = sample(rates, trials, random);
    const chosen = choose(tasks, random);
    if (chosen.length === 0) return { isClear: false, isWithheld: false };
    for (const task of chosen) [task.rerun] = sample([rates[tasks.indexOf(task)] + gain], 8, random);
    const { low, high } = difference(chosen.map((task) => ({ base: task, other: task.rerun })));
    return { isClear: low > 0 || high < 0, isWithheld: findSelection(tasks) !== null };
  });
  const share = (holds) => mean(results.map((result) => Number(holds(result))));
  return {
    unchecked: share(({ isClear }) => isClear),
    calledDifferent: share(({ isClear, isWithheld }) => isClear && !isWithheld),
    withheld: share(({ isWithheld }) => isWithheld),
  };
}

/** How often a table of conditions that change nothing calls any of them different, with and without the allowance. */
export function simulateVariation(rates, trials, conditions, repeats) {
  const random = seededRandom(`variation ${rates} ${trials} ${conditions}`);
  const tables = Array.from({ length: repeats }, () => {
    const [first, ...others] = Array.from({ length: conditions }, () => sample(rates, trials, random));
    return others.map((other) => first.map((base, index) => ({ base, other: other[index] })));
  });
  const isClear = ({ low, high }) => low > 0 || high < 0;
  const alarms = (family) =>
    mean(tables.map((table) => Number(table.some((pairs) => isClear(difference(pairs, family))))));
  return { withNoAllowance: alarms(1), calledDifferent: alarms(conditions - 1) };
}
