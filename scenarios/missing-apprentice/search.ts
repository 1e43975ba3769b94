import { play } from "./rules.ts";
import { choicesOnOffer, distance, initialState, inSight, openDirections, type State } from "./state.ts";
import type { Move } from "./tools.ts";
import { WORLD } from "./world.ts";

export interface Transition {
  move: Move;
  state: State;
}

export const VERBS = { person: "speak", exit: "enter", item: "pickup", thing: "examine", enemy: "attack" } as const;

/** Lists every move that can change the state, each with the state that the real rules give for it. */
export function transitions(state: State): Transition[] {
  if (state.ending) return [];
  const { dialogue } = state;
  const moves: Move[] = [
    ...choicesOnOffer(state).map(
      (_, index): Move => ({ action: "reply", target: dialogue?.person ?? "", choice: index + 1 }),
    ),
    ...inSight(state)
      .filter(({ at }) => distance(state, at) <= 1)
      .map(({ type, id }): Move => ({ action: VERBS[type], target: id })),
    ...(state.fight ? [{ action: "flee" } as const] : []),
    ...openDirections(state).map((direction): Move => ({ action: "move", direction })),
  ];
  return moves.flatMap((move) => {
    const step = play(state, move);
    return step.ok ? [{ move, state: step.state }] : [];
  });
}

function numbered(ids: string[]): Map<string | null | undefined, number> {
  return new Map(ids.map((id, index) => [id, index + 1]));
}

const ZONES = numbered(WORLD.zones.map(({ id }) => id));
const LINES = numbered(Object.keys(WORLD.lines));
const ENDINGS = numbered(Object.keys(WORLD.endings));
const FLAGS = numbered([...Object.keys(WORLD.items), ...WORLD.facts]);
/** This must exceed every coordinate and health value, since each of those is one digit of a state's key. */
const RADIX = 16;

/**
 * Packs a state into one safe integer. The speaker's and the enemy's ids are left out, since a line has only one
 * speaker and a zone only one enemy.
 */
export function keyOf(state: State): number {
  let key = 0;
  for (const flag of state.flags) key += 2 ** ((FLAGS.get(flag) ?? 0) - 1);
  key = key * (ENDINGS.size + 1) + (ENDINGS.get(state.ending) ?? 0);
  key = key * (LINES.size + 1) + (LINES.get(state.dialogue?.line) ?? 0);
  key = key * (ZONES.size + 1) + (ZONES.get(state.zone) ?? 0);
  for (const digit of [state.fight?.health ?? 0, state.health, state.y, state.x]) key = key * RADIX + digit;
  return key;
}

/** Finds the fewest moves from `from` to a state that meets `goal`, using only transitions that are `allowed`. */
export function shortestPath(
  from: State,
  goal: (state: State) => boolean,
  allowed: (transition: Transition) => boolean = () => true,
): Transition[] | null {
  type Visit = { state: State; via?: { transition: Transition; previous: Visit } };
  const visits = new Map<number, Visit>([[keyOf(from), { state: from }]]);
  // A Map's iterator also yields what is added on the way, which makes it the queue.
  for (const visit of visits.values()) {
    if (goal(visit.state)) {
      const path: Transition[] = [];
      for (let { via } = visit; via; { via } = via.previous) path.unshift(via.transition);
      return path;
    }
    for (const transition of transitions(visit.state)) {
      const key = keyOf(transition.state);
      if (visits.has(key) || !allowed(transition)) continue;
      visits.set(key, { state: transition.state, via: { transition, previous: visit } });
    }
  }
  return null;
}

export interface Node {
  state: State;
  parents: Node[];
  /** The number of actions to the nearest win, or null when no win is possible. */
  distance: number | null;
}

export function isWin(state: State): boolean {
  return state.ending !== null && WORLD.endings[state.ending]?.passed === true;
}

/**
 * Maps every reachable state by its key. A forward search finds the states, and a backward search from the wins gives
 * their distances.
 */
export function exploreWorld(): Map<number, Node> {
  const start = initialState();
  const nodes = new Map<number, Node>([[keyOf(start), { state: start, parents: [], distance: null }]]);
  for (const node of nodes.values()) {
    for (const { state } of transitions(node.state)) {
      const key = keyOf(state);
      const child = nodes.get(key) ?? { state, parents: [], distance: null };
      child.parents.push(node);
      nodes.set(key, child);
    }
  }

  let frontier = [...nodes.values()].filter(({ state }) => isWin(state));
  for (let distance = 0; frontier.length > 0; distance++) {
    for (const node of frontier) node.distance = distance;
    frontier = [...new Set(frontier.flatMap(({ parents }) => parents))].filter((node) => node.distance === null);
  }
  return nodes;
}
