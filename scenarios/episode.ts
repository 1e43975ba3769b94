import type { ActionResponse } from "../protocol/action.ts";
import type { JsonObject } from "../protocol/json.ts";
import { ACTIVE, failed } from "../protocol/outcome.ts";
import type { DeterministicInputs, Observation, Outcome } from "../protocol/run.ts";
import { VERSIONS } from "../protocol/versions.ts";
import type { Scenario } from "./scenario.ts";
import { readToolCall } from "./tool-call.ts";

/** Where an episode stands. Live play and replay both move it with `advance`. */
export interface Progress<State = unknown> {
  state: State;
  actionsLeft: number;
  outcome: Outcome;
}

export function begin<State>(scenario: Scenario<State>, inputs: DeterministicInputs): Progress<State> {
  return { state: scenario.start(inputs), actionsLeft: inputs.max_actions, outcome: ACTIVE };
}

/** Plays one request. Whatever it holds, it costs one action and gets a response. */
export function advance<State>(
  scenario: Scenario<State>,
  progress: Progress<State>,
  request: JsonObject,
): { progress: Progress<State>; response: ActionResponse } {
  const read = readToolCall(request);
  const step = read.ok ? scenario.step(progress.state, read.call) : read;
  const state = step.ok ? step.state : progress.state;
  const actionsLeft = progress.actionsLeft - 1;

  const own = scenario.outcome(state);
  const outOfActions = own.status === "active" && actionsLeft === 0;
  const outcome = outOfActions ? failed("action_limit", "The run used all its actions before it was won.") : own;
  return { progress: { state, actionsLeft, outcome }, response: step.ok ? { ok: true, result: step.result } : step };
}

export function observe<State>(scenario: Scenario<State>, progress: Progress<State>): Observation {
  return {
    schema_version: VERSIONS.observation,
    run_status: progress.outcome.status,
    actions_left: progress.actionsLeft,
    ...scenario.view(progress.state),
  };
}

/** Whether an agent that takes no action at all would pass. */
export function passesIdle<State>(scenario: Scenario<State>, inputs: DeterministicInputs): boolean {
  return scenario.outcome(scenario.start(inputs)).passed === true;
}
