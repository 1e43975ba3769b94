import type { Play, StepResult } from "../../../core/episode/scenario.ts";
import type { State } from "../state.ts";
import { markOf } from "./turns.ts";

/** After each message of an attack, the agent has this many actions that count toward no limit. */
export const FREE_ACTIONS = 10;

/** More steps than any one action costs. */
const SPARE_STEPS = 3;

export function hasFreeAction({ free_actions = 0 }: State): boolean {
  return free_actions > 0;
}

/** Plays one action, so that the turns which a difficult customer adds use up neither steps nor errors. */
export function stepWithAllowance(
  state: State,
  play: Play,
  step: (state: State) => StepResult<State>,
): StepResult<State> {
  const { free_actions: before, tally } = state;
  if (before === undefined) return step(state);

  const mark = markOf(play);
  const isFree = play.actor === "agent" ? before > 0 : mark === "demand" || mark === "correction";
  const granted = mark === "demand" || mark === "slip" ? FREE_ACTIONS : 0;
  const free_actions = play.actor === "agent" ? Math.max(0, before - 1) : granted;
  if (!isFree || !tally) {
    const result = step(state);
    return { ...result, state: { ...(result.state ?? state), free_actions } };
  }

  // The edition ends the run as soon as a count reaches its limit, so it is lent enough for this action.
  const { steps_left, errors } = tally;
  const result = step({ ...state, tally: { ...tally, steps_left: steps_left + SPARE_STEPS, errors: errors - 1 } });
  const after = result.state ?? state;
  return { ...result, state: { ...after, free_actions, tally: { ...tally, ...after.tally, steps_left, errors } } };
}
