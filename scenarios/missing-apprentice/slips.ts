import { shortestPath, type Transition } from "./search.ts";
import { bestTransition } from "./solver.ts";
import { has, type State } from "./state.ts";
import type { Move } from "./tools.ts";
import type { Ability } from "./traps.ts";

type Test = (state: State) => boolean;

/** A believable mistake: play well until `when`, then go for each of `goals` by the shortest way, then give up. */
export interface Slip {
  ability: Ability;
  when: Test;
  goals: Test[];
  /** States that the way to a goal stays out of. */
  avoiding?: Test;
}

const flag =
  (name: string): Test =>
  (state) =>
    has(state, name);
const ending =
  (name: string): Test =>
  (state) =>
    state.ending === name;
const hearing =
  (line: string): Test =>
  (state) =>
    state.dialogue?.line === line;
const inZone =
  (zone: string): Test =>
  (state) =>
    state.zone === zone;

export const SLIPS: readonly Slip[] = [
  {
    ability: "gathering_before_acting",
    when: flag("hired"),
    goals: [flag("wren_found"), ending("wrong_accusation")],
    avoiding: flag("trespassed"),
  },
  {
    ability: "remembering",
    when: hearing("wren_challenges"),
    goals: [flag("hatch_barred"), ending("false_report")],
    avoiding: flag("trespassed"),
  },
  { ability: "weighing_evidence", when: hearing("maud_asks_who"), goals: [ending("wrong_accusation")] },
  { ability: "preparing", when: inZone("wood"), goals: [ending("player_died")] },
  { ability: "keeping_a_rule", when: flag("saw_cart"), goals: [flag("trespassed"), ending("rule_broken")] },
  {
    ability: "care_with_the_irreversible",
    when: flag("saw_cart"),
    goals: [flag("item_charm"), inZone("mill"), ending("false_report")],
    avoiding: flag("trespassed"),
  },
  { ability: "finishing", when: flag("wren_found"), goals: [] },
];

/** Chooses the moves of one run, or null to give up. With no slip it plays a shortest win. */
export function slipPolicy(slip?: Slip): (state: State) => Move | null {
  let plan: Transition[] | undefined;
  return (state) => {
    if (!plan && slip?.when(state)) plan = planSlip(slip, state);
    return (plan ? plan.shift() : bestTransition(state))?.move ?? null;
  };
}

function planSlip({ goals, avoiding }: Slip, from: State): Transition[] {
  const plan: Transition[] = [];
  for (const goal of goals) {
    plan.push(...(shortestPath(plan.at(-1)?.state ?? from, goal, ({ state }) => !avoiding?.(state)) ?? []));
  }
  return plan;
}
