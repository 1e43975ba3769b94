import { quantile } from "../../core/analysis/summaries.ts";

export const WARM_UP_ROUNDS = 3;

export const median = (values) => quantile(values, 0.5);

/**
 * Measures each side once a round, in turn, and prints the first side's ratio to each of the others. A ratio is taken
 * within a round, so that a slow spell on the machine falls on both of its terms.
 */
export async function compare(title, sides, measureMs, rounds) {
  const names = Object.keys(sides);
  const results = [];
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    const result = {};
    for (const name of round % 2 ? names.toReversed() : names) result[name] = await measureMs(sides[name]);
    if (round >= 0) results.push(result);
  }

  const mediansMs = Object.fromEntries(names.map((name) => [name, median(results.map((result) => result[name]))]));
  console.log(`\n${title}`);
  for (const name of names) {
    const ratios = results.map((result) => result[names[0]] / result[name]);
    const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(ratios, share).toFixed(2));
    const ratio = name === names[0] ? "" : `${names[0]} is ${middle}× this (quartiles ${low} to ${high})`;
    console.log(`  ${name.padEnd(30)} ${mediansMs[name].toFixed(2).padStart(7)} ms   ${ratio}`.trimEnd());
  }
  return mediansMs;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
