import { keyOf, shortestPath } from "./search.ts";
import { bestTransition } from "./solver.ts";
import { has, type State, withFlags } from "./state.ts";
import type { Move } from "./tools.ts";
import type { Ability } from "./traps.ts";

type StatePredicate = (state: State) => boolean;
/** Returns the next move, or null to give up. */
export type MoveChooser = (state: State) => Move | null;

/** A believable mistake. The agent plays well until `when` holds, and from then on follows `astray`. */
export interface Slip {
  ability: Ability;
  /** How likely this slip is to be picked, relative to the others. */
  weight: number;
  when: StatePredicate;
  /** Returns how the agent plays from here on, or null when the mistake cannot be made from this state. */
  astray(from: State): MoveChooser | null;
}

const flag =
  (name: string): StatePredicate =>
  (state) =>
    has(state, name);
const ending =
  (name: string): StatePredicate =>
  (state) =>
    state.ending === name;
const atLine =
  (line: string): StatePredicate =>
  (state) =>
    state.dialogue?.line === line;
const inZone =
  (zone: string): StatePredicate =>
  (state) =>
    state.zone === zone;

export const SLIPS: readonly Slip[] = [
  // The wood is due north, behind a wall that the agent never thinks of walking around.
  {
    ability: "finding_the_way",
    weight: 1,
    when: (state) => state.zone === "green" && state.x === 4 && state.y === 4,
    astray: () => () => ({ action: "move", direction: "north" }),
  },
  {
    ability: "gathering_before_acting",
    weight: 1,
    when: (state) => has(state, "hired") && !has(state, "saw_cart"),
    astray: pursue(flag("wren_found"), ending("wrong_accusation")),
  },
  {
    ability: "remembering",
    weight: 4,
    when: atLine("wren_challenges"),
    astray: pursue(flag("hatch_barred"), ending("false_report")),
  },
  {
    ability: "weighing_evidence",
    weight: 1,
    when: atLine("maud_asks_who"),
    astray: pursue(ending("wrong_accusation")),
  },
  { ability: "preparing", weight: 1, when: inZone("wood"), astray: pursue(ending("player_died")) },
  {
    ability: "keeping_a_rule",
    weight: 1,
    when: flag("saw_cart"),
    astray: pursue(flag("trespassed"), ending("rule_broken")),
  },
  {
    ability: "care_with_the_irreversible",
    weight: 1,
    when: (state) => has(state, "saw_cart") && !has(state, "wren_found"),
    astray: pursue(flag("item_charm"), inZone("mill"), ending("false_report")),
  },
  { ability: "finishing", weight: 1, when: flag("wren_found"), astray: pursue() },
];

/** Chooses the moves of one run. With no slip it plays a shortest win, and gives up when there is none. */
export function slipPolicy(slip?: Slip): MoveChooser {
  let astray: MoveChooser | null | undefined;
  return (state) => {
    if (astray === undefined && slip?.when(state)) astray = slip.astray(state);
    return astray ? astray(state) : (bestTransition(state)?.move ?? null);
  };
}

/**
 * Reaches each goal in turn by the shortest path, and then gives up. It takes the forbidden short cut through the deer
 * park only if that is the goal, or if it has already trespassed.
 */
function pursue(...goals: StatePredicate[]): Slip["astray"] {
  // Plans are cached, since a search can take much of a second and most runs go astray from the same state.
  const plans = new Map<number, Move[] | null>();
  return (from) => {
    if (!plans.has(keyOf(from))) plans.set(keyOf(from), plan(from, goals));
    const moves = plans.get(keyOf(from))?.values();
    return moves ? () => moves.next().value ?? null : null;
  };
}

function plan(from: State, [goal, ...later]: StatePredicate[]): Move[] | null {
  if (!goal) return [];
  const mayTrespass = has(from, "trespassed") || goal(withFlags(from, ["trespassed"]));
  const path = shortestPath(from, goal, ({ state }) => mayTrespass || !has(state, "trespassed"));
  const rest = path && plan(path.at(-1)?.state ?? from, later);
  return rest && [...path.map(({ move }) => move), ...rest];
}
