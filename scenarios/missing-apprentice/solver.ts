import { unpackDistances } from "./distance-table.ts";
import TABLE from "./distances.generated.json" with { type: "json" };
import { keyOf, type Transition, transitions } from "./search.ts";
import type { State } from "./state.ts";

let distances: Map<number, number> | undefined;

/** The fewest actions that win from a reachable state, or null when nothing does. The build searched them all. */
export function distanceToWin(state: State): number | null {
  distances ??= unpackDistances(TABLE);
  return distances.get(keyOf(state)) ?? null;
}

/** The first step of a shortest win, or undefined when the run is won or cannot be. */
export function bestTransition(state: State): Transition | undefined {
  const distance = distanceToWin(state);
  if (distance === null) return undefined;
  return transitions(state).find((next) => distanceToWin(next.state) === distance - 1);
}

export function shortestWin(state: State): Transition[] {
  const next = bestTransition(state);
  return next ? [next, ...shortestWin(next.state)] : [];
}
