import type { Baselines, KnownTask, Policy } from "../../core/episode/build.ts";
import { advance, begin } from "../../core/episode/progress.ts";
import { pick, type Random } from "../../core/episode/random.ts";
import type { Action } from "../../core/protocol/action.ts";
import type { Observation } from "../../core/protocol/run.ts";
import { VERBS } from "./search.ts";
import { SLIPS, slipPolicy } from "./slips.ts";
import { DIRECTION_NAMES, type State } from "./state.ts";
import type { TavernView } from "./view.ts";
import type { TavernParameters } from "./wire.ts";

export const TAVERN_BASELINES: Baselines = {
  solver,
  idle: () => () => null,
  random:
    (random) =>
    ({ observation }) =>
      pick(random, candidateActions(observation as Observation & TavernView)) ?? null,
};

/**
 * Plays a shortest win from any state, and gives up when there is none. It tracks the hidden state by replaying the
 * history on its own copy. With probability `slipRate`, it picks one of `SLIPS` to make on the way.
 */
function solver({ scenario, inputs }: KnownTask, random: Random, slipRate: number): Policy {
  const weighted = SLIPS.flatMap((slip) => Array.from({ length: slip.weight }, () => slip));
  const chooseMove = slipPolicy(random() < slipRate ? pick(random, weighted) : undefined);
  let progress = begin(scenario, inputs);
  return ({ history }) => {
    for (const { request } of history.slice(progress.count)) ({ progress } = advance(scenario, progress, request));
    return chooseMove(progress.state as State);
  };
}

/** Lists the actions that look possible from an observation. Walls are not checked, so some moves are refused. */
function candidateActions({ dialogue, fight, in_sight }: TavernView): (Action & TavernParameters)[] {
  if (dialogue) return dialogue.choices.map(({ choice }) => ({ action: "reply", target: dialogue.target, choice }));
  if (fight) return [{ action: "attack", target: fight.target }, { action: "flee" }];
  return [
    ...DIRECTION_NAMES.map((direction) => ({ action: "move", direction })),
    ...in_sight.filter(({ distance }) => distance <= 1).map(({ id, type }) => ({ action: VERBS[type], target: id })),
  ];
}
