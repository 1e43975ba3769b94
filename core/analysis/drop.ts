import { sum } from "../protocol/figures.ts";
import type { Tally } from "../protocol/report.ts";

// Finds where a failed run's chance of a win fell for good, from a few forks at a few places.
//
// The chance is taken to hold one of a few levels, and now and then to jump to any other, up as well as down. It is zero
// once the run has ended. The drop is the largest fall that is never made up. docs/statistics.md has the simulations.

const LEVELS = [0.005, 0.15, 0.35, 0.55, 0.75, 0.92, 0.995];
/** Where a jump lands. A run that is lost is mostly lost outright. */
const LANDING = [0.34, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16];
/** How many jumps a run is expected to have, beside the one that it must have had. */
const EXPECTED_JUMPS = 1.2;
/** How many more are expected at the suspected places in all. */
const SUSPECTED_JUMPS = 1;
/** An agent whose chance is never above this cannot be said to have lost it anywhere. */
const HARDLY_EVER = 0;
const NOWHERE = -1;
const DRAWS = 1000;

export interface DropEstimate {
  /** For each place, the chance that the drop comes just after it. */
  chances: number[];
  /** The chance that the agent hardly ever wins, from any place. */
  hopeless: number;
  /** For each place, how much one more fork there would tell about the drop. */
  worth: number[];
}

/**
 * `forks` has the results at each place, in the run's order. `suspicion` leans the estimate toward some places, by shares
 * that add up to at most 1. `random` draws the histories that the estimate is an average of.
 */
export function estimateDrop(
  forks: readonly Tally[],
  random: () => number,
  suspicion: readonly number[] = [],
): DropEstimate {
  const jumps = forks.map((_, place) =>
    Math.min(0.5, EXPECTED_JUMPS / forks.length + SUSPECTED_JUMPS * (suspicion[place] ?? 0)),
  );
  const filtered = filter(forks, jumps);

  const byDrop = new Map<number, { paths: number; totals: Float64Array }>();
  const chances = new Float64Array(forks.length);
  for (let draw = 0; draw < DRAWS; draw++) {
    const drop = drawPath(filtered, jumps, random, chances);
    const group = byDrop.get(drop) ?? { paths: 0, totals: new Float64Array(forks.length) };
    byDrop.set(drop, group);
    group.paths++;
    for (let place = 0; place < forks.length; place++) (group.totals[place] as number) += chances[place] as number;
  }
  const shareOf = (drop: number) => (byDrop.get(drop)?.paths ?? 0) / DRAWS;
  const groups = [...byDrop.values()];
  // A fork is worth the mutual information between its result and the drop.
  const worthAt = (place: number) =>
    entropy(sum(groups.map(({ totals }) => totals[place] as number)) / DRAWS) -
    sum(groups.map(({ paths, totals }) => paths * entropy((totals[place] as number) / paths))) / DRAWS;
  return {
    chances: forks.map((_, place) => shareOf(place)),
    hopeless: shareOf(NOWHERE),
    worth: forks.map((_, place) => worthAt(place)),
  };
}

/** For each place, the chance of each level, given the forks up to there. */
function filter(forks: readonly Tally[], jumps: number[]): number[][] {
  let expected = LANDING;
  return forks.map(({ passed, scored }, place) => {
    const logs = LEVELS.map((chance) => passed * Math.log(chance) + (scored - passed) * Math.log(1 - chance));
    const weights = logs.map((log, level) => Math.exp(log - Math.max(...logs)) * (expected[level] as number));
    const known = weights.map((weight) => weight / sum(weights));
    const jump = jumps[place] as number;
    expected = known.map((chance, level) => chance * (1 - jump) + jump * (LANDING[level] as number));
    return known;
  });
}

/** Draws one history of the chance into `chances`, backward from the run's end, and returns where it dropped. */
function drawPath(filtered: number[][], jumps: number[], random: () => number, chances: Float64Array): number {
  let [next, bestLater, largestFall, drop] = [HARDLY_EVER, 0, 0, NOWHERE];
  for (let place = filtered.length - 1; place >= 0; place--) {
    const known = filtered[place] as number[];
    const jump = jumps[place] as number;
    const stays = (known[next] as number) * (1 - jump);
    const jumped = jump * (LANDING[next] as number);
    const level = random() * (stays + jumped) < stays ? next : drawLevel(known, random());
    const chance = level === HARDLY_EVER ? 0 : (LEVELS[level] as number);
    if (chance - bestLater > largestFall) [largestFall, drop] = [chance - bestLater, place];
    bestLater = Math.max(bestLater, chance);
    chances[place] = LEVELS[level] as number;
    next = level;
  }
  return drop;
}

function drawLevel(chances: number[], roll: number): number {
  let left = roll;
  const level = chances.findIndex((chance) => {
    left -= chance;
    return left < 0;
  });
  return level < 0 ? chances.length - 1 : level;
}

function entropy(chance: number): number {
  return -chance * Math.log(chance) - (1 - chance) * Math.log(1 - chance);
}
