import type { ReplayedAction, ReplayedEpisode } from "../../core/episode/capabilities.ts";
import type { LabelledAction } from "../../core/protocol/diagnosis.ts";
import { distanceToWin } from "./solver.ts";
import { initialState, type State } from "./state.ts";

type Action = ReplayedAction<State>;

/** Gives each action the first label that fits. */
export function labelActions({ inputs, actions }: ReplayedEpisode<State>): LabelledAction[] {
  const inReach = (state: State, played: number) =>
    (distanceToWin(state) ?? Number.POSITIVE_INFINITY) <= inputs.max_actions - played;
  const seen = new Set([cellOf(initialState())]);

  return actions.map((action) => {
    const { sequence, before, after } = action;
    const known = seen.size;
    for (const sight of sightsOf(action)) seen.add(sight);
    const gain = (distanceToWin(before) ?? 0) - (distanceToWin(after) ?? 0);

    const label = (): LabelledAction["label"] => {
      if (!inReach(before, sequence - 1)) return "after_loss";
      if (!inReach(after, sequence)) return "point_of_no_return";
      if (gain > 0) return "progress";
      if (seen.size > known) return "explored";
      return gain < 0 ? "setback" : "wasted";
    };
    return { action_sequence: sequence, label: label() };
  });
}

/** Lists what an action showed the player: the cell that it reached, and any story text. */
function sightsOf({ call, response, after }: Action): string[] {
  if (!response.ok) return [];
  const tellsSomething = ["speak", "reply", "examine", "pickup", "enter"].includes(call?.name ?? "");
  return tellsSomething ? [cellOf(after), String(response.result.text)] : [cellOf(after)];
}

export function cellOf({ zone, x, y }: State): string {
  return `(${x}, ${y}) in the ${zone}`;
}
