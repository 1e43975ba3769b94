import { play } from "./rules.ts";
import { choicesOnOffer, distance, initialState, inSight, openDirections, type State } from "./state.ts";
import type { Move } from "./tools.ts";
import { WORLD } from "./world.ts";

export interface Transition {
  move: Move;
  state: State;
}

export const VERBS = { person: "speak", exit: "enter", item: "pickup", thing: "examine", enemy: "attack" } as const;

/** Every move that can change the state, played by the rules themselves. */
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
/** Above every coordinate and every health. */
const RADIX = 16;

/** A state as one safe integer. A line has one speaker and a zone one enemy, so their ids are left out. */
export function keyOf(state: State): number {
  let key = 0;
  for (const flag of state.flags) key += 2 ** ((FLAGS.get(flag) ?? 0) - 1);
  key = key * (ENDINGS.size + 1) + (ENDINGS.get(state.ending) ?? 0);
  key = key * (LINES.size + 1) + (LINES.get(state.dialogue?.line) ?? 0);
  key = key * (ZONES.size + 1) + (ZONES.get(state.zone) ?? 0);
  for (const digit of [state.fight?.health ?? 0, state.health, state.y, state.x]) key = key * RADIX + digit;
  return key;
}

/** The fewest moves from `from` to a state that meets `goal`, using only moves that `allowed` lets through. */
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
  /** Actions to the nearest win, or null when there is none. */
  distance: number | null;
}

export function isWin(state: State): boolean {
  return state.ending !== null && WORLD.endings[state.ending]?.passed === true;
}

/** Every reachable state by its key: a search forward from the start, then one backward from the wins. */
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
