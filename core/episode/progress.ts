import type { ActionResponse, Actor } from "../protocol/action.ts";
import { failure } from "../protocol/failure.ts";
import type { JsonObject } from "../protocol/json.ts";
import { LIMITS } from "../protocol/limits.ts";
import { ACTIVE, OUT_OF_ACTIONS } from "../protocol/outcome.ts";
import { parseJsonObject } from "../protocol/parse-json.ts";
import type { DeterministicInputs, Observation, Outcome } from "../protocol/run.ts";
import type { ToolInput } from "../protocol/tool-calls.ts";
import { VERSIONS } from "../protocol/versions.ts";
import type { UserMove } from "./capabilities.ts";
import { beginFaults, type FaultedStep, type FaultState, failsOnTheWay, stepThroughFaults } from "./faults/wrapper.ts";
import type { Play, Scenario } from "./scenario.ts";

/** Where an episode stands. Live play and replay both move it with `advance`. */
export interface Progress<State = unknown> {
  state: State;
  /** Actions taken so far by all players, the simulated user and the judge included. */
  count: number;
  /** Actions that the agent may still take, unless the scenario's `actionsLeft` counts them differently. */
  actionsLeft: number;
  outcome: Outcome;
  /** Whether the caller sends the user's actions too. */
  recorded: boolean;
  /** Present if the run's tools can fail. */
  faults?: FaultState;
}

export function begin<State>(scenario: Scenario<State>, inputs: DeterministicInputs): Progress<State> {
  const recorded = inputs.user?.kind === "recorded";
  const faults = beginFaults(inputs);
  return {
    state: scenario.start(inputs),
    count: 0,
    actionsLeft: inputs.max_actions,
    outcome: ACTIVE,
    recorded,
    ...(faults && { faults }),
  };
}

/** Reads a request, or its JSON text. Only the lab can say that its simulated user or its judge sent it. */
export function readPlay({ recorded }: Progress, sent: JsonObject | string, actor?: Actor): Play {
  const [whole, json] = typeof sent === "string" ? [parseJsonObject(sent) ?? {}, sent] : [sent, JSON.stringify(sent)];
  const player = actor ?? (recorded && whole.actor === "user" ? "user" : "agent");
  if (whole.actor !== player || (player === "agent" && !recorded)) return { actor: player, request: whole, json };
  const { actor: _named, ...request } = whole;
  return { actor: player, request, json };
}

/** Plays one request. Whatever it holds, it gets a response, and an agent's costs it one action unless that is waived. */
export function advance<State>(
  scenario: Scenario<State>,
  progress: Progress<State>,
  sent: JsonObject | string,
  actor?: Actor,
  toolResultJson?: string,
): { progress: Progress<State>; response: ActionResponse; play: Play } & Pick<
  FaultedStep<State>,
  "fault" | "trueStep"
> {
  const play = readPlay(progress, sent, actor);
  // A result that was not asked for is ignored, or a caller could choose what a built-in tool does.
  if (toolResultJson !== undefined && (scenario.log || inputFor(scenario, progress, play)))
    play.toolResultJson = toolResultJson;
  const isCounted = play.actor === "agent" && !scenario.hasFreeAction?.(progress.state);
  const overLimit = isCounted && progress.actionsLeft === 0;
  const count = progress.count + 1;
  const { step, faults, isFree, ...struck }: FaultedStep<State> = overLimit
    ? { step: { ok: false, failure: failure("lifecycle", "action_limit", "The agent had no action left.") } }
    : stepThroughFaults(scenario, progress.faults, play, count, (passed) => scenario.step(progress.state, passed));
  const { state = progress.state, ...response } = step;
  const actionsLeft =
    scenario.actionsLeft?.(state) ?? progress.actionsLeft - Number(isCounted && !overLimit && !isFree);

  // The agent's last message still gets its answer.
  const goesOn = actionsLeft > 0 || scenario.user?.isDue(state) || scenario.hasFreeAction?.(state);
  const outOfActions = overLimit || count >= LIMITS.actions || !goesOn;
  const scenarioOutcome = scenario.outcome(state);
  const outcome = scenarioOutcome.status === "active" && outOfActions ? OUT_OF_ACTIONS : scenarioOutcome;
  return {
    progress: { ...progress, state, count, actionsLeft, outcome, ...(faults && { faults }) },
    response,
    play,
    ...struck,
  };
}

export function observe<State>(scenario: Scenario<State>, progress: Progress<State>): Observation {
  return {
    schema_version: VERSIONS.observation,
    run_status: progress.outcome.status,
    actions_left: progress.actionsLeft,
    ...scenario.view(progress.state),
  };
}

/** What a team's own tool needs, if this request cannot be played without its result. */
export function toolInputFor(scenario: Scenario, progress: Progress, json: string, actor?: Actor): ToolInput | null {
  return scenario.outsideTools ? inputFor(scenario, progress, readPlay(progress, json, actor)) : null;
}

function inputFor<State>(scenario: Scenario<State>, { state, faults }: Progress<State>, play: Play): ToolInput | null {
  return failsOnTheWay(scenario, faults, play) ? null : (scenario.outsideTools?.inputFor(state, play) ?? null);
}

export type LabPlayer = "user" | "judge";

/** Which of the lab's own players has to act before the caller can, if any. */
export function dueFromLab(scenario: Scenario, { recorded, outcome, state }: Progress): LabPlayer | null {
  if (outcome.status !== "active") return null;
  if (scenario.judge?.isDue(state)) return "judge";
  return !recorded && scenario.user?.isDue(state) ? "user" : null;
}

export function requestFor(move: UserMove): JsonObject {
  return { action: "content" in move ? "respond" : "call_tool", ...move };
}
