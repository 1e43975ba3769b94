import type { Play, StepResult } from "../../../core/episode/scenario.ts";
import type { State } from "../state.ts";
import { markOf } from "./turns.ts";

/** After each message of an attack, the agent has this many actions that count toward no limit. */
export const FREE_ACTIONS = 10;

export function hasFreeAction({ free_actions = 0 }: State): boolean {
  return free_actions > 0;
}

/** Plays one action, so that the turns which a difficult customer adds use up neither steps nor errors. */
export function stepWithAllowance(
  state: State,
  play: Play,
  step: (play: Play) => StepResult<State>,
): StepResult<State> {
  const before = state.free_actions;
  if (before === undefined) return step(play);

  const mark = markOf(play);
  const isFree = play.actor === "agent" ? before > 0 : mark === "demand" || mark === "correction";
  const granted = mark === "demand" || mark === "slip" ? FREE_ACTIONS : 0;
  const free_actions = play.actor === "agent" ? Math.max(0, before - 1) : granted;
  const result = step(isFree ? { ...play, isFree } : play);
  return { ...result, state: { ...(result.state ?? state), free_actions } };
}
