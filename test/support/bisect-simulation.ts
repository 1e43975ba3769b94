import { bisectionOf, DEFAULT_TRIALS, forkBudget, nextForks } from "../../core/analysis/bisection.ts";
import { seededRandom } from "../../core/episode/random.ts";

/**
 * Bisects a made-up run of `length` actions, in which a fork before action `at` wins with the chance `chanceAt(at, fatal)`.
 * The diagnosis suspects the fatal action in a share `diagnosed` of the seeds, and another action in the rest.
 */
export function simulateBisect(
  seed,
  { length, chanceAt, trials = DEFAULT_TRIALS, maxForks = forkBudget(length, trials), diagnosed = 0.5 },
) {
  const random = seededRandom(`bisect ${seed}`);
  const anyAction = () => 1 + Math.floor(random() * length);
  const fatal = anyAction();
  const suspects = new Map([[random() < diagnosed ? fatal : anyAction(), 0.6]]);
  const places = Array.from({ length }, (_, index) => ({ action_sequence: index + 1, passed: 0, scored: 0 }));
  let forks = 0;
  for (;;) {
    const next = nextForks(places, { trials, suspects }, seededRandom).slice(0, maxForks - forks);
    if (next.length === 0) break;
    for (const place of next) {
      place.passed += Number(random() < chanceAt(place.action_sequence, fatal));
      place.scored++;
      forks++;
    }
  }
  return { fatal, forks, ...bisectionOf(places, seededRandom) };
}

export const step = (before, after) => (at, fatal) => (at <= fatal ? before : after);

/** Counts the seeds that name the fatal action, those that name another, and the mean number of forks. */
export function tallyBisects(seeds, setting) {
  const all = Array.from({ length: seeds }, (_, seed) => simulateBisect(seed, setting));
  const share = (holds) => all.filter(holds).length / seeds;
  return {
    right: share((one) => one.action_sequence === one.fatal),
    wrong: share((one) => ![null, one.fatal].includes(one.action_sequence)),
    cannotWin: share(({ result }) => result === "cannot_win"),
    forks: all.reduce((total, { forks }) => total + forks, 0) / seeds,
  };
}
