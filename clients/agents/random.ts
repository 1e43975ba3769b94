import type { Action } from "../../core/protocol/action.ts";
import type { Observation } from "../../core/protocol/run.ts";
import { VERBS } from "../../scenarios/missing-apprentice/search.ts";
import { DIRECTION_NAMES } from "../../scenarios/missing-apprentice/state.ts";
import type { TavernView } from "../../scenarios/missing-apprentice/view.ts";
import type { Agent } from "../../sdk/agent.ts";
import { pick, type Random } from "./random-source.ts";

/** Picks evenly among the actions that the observation suggests. It knows nothing else, and walks into walls. */
export function randomAgent(random: Random): Agent {
  return { act: ({ observation }) => pick(random, options(observation as Observation & TavernView)) ?? null };
}

function options({ dialogue, fight, in_sight }: TavernView): Action[] {
  if (dialogue) return dialogue.choices.map(({ choice }) => ({ action: "reply", target: dialogue.target, choice }));
  if (fight) return [{ action: "attack", target: fight.target }, { action: "flee" }];
  return [
    ...DIRECTION_NAMES.map((direction) => ({ action: "move", direction })),
    ...in_sight.filter(({ distance }) => distance <= 1).map(({ id, type }) => ({ action: VERBS[type], target: id })),
  ];
}
