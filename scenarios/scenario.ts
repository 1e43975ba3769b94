import type { ActionResponse } from "../protocol/action.ts";
import type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
import type { Failure } from "../protocol/failure.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Briefing, DeterministicInputs, Outcome, ScenarioIdentity } from "../protocol/run.ts";

/**
 * A pure state machine: no I/O, clock or randomness. `State` is plain JSON that canonical JSON can hold.
 * Counting actions, and the action limit, belong to episode.ts.
 */
export interface Scenario<State = unknown> {
  identity: ScenarioIdentity;
  taskIds: string[];
  defaultInputs: DeterministicInputs;
  briefing(inputs: DeterministicInputs): Briefing;
  start(inputs: DeterministicInputs): State;
  step(state: State, call: ToolCall): Step<State>;
  /** The only way out to a player. */
  view(state: State): JsonObject;
  outcome(state: State): Outcome;
  /** The task's answers, sealed into the trace once the run has ended. */
  hidden(inputs: DeterministicInputs): JsonObject;
  diagnose(episode: ReplayedEpisode<State>): Explanation;
  /** Equal for the actions of two runs that belong on one row of a diff. */
  alignmentKey(action: ReplayedAction<State>): string;
}

export interface ToolCall {
  name: string;
  arguments: JsonObject;
}

/** A refusal is a value, and changes nothing. */
export type Step<State> = { ok: true; state: State; result: JsonObject } | Refusal;
export type Refusal = { ok: false; failure: Failure };

export interface ReplayedEpisode<State> {
  inputs: DeterministicInputs;
  actions: ReplayedAction<State>[];
  finalState: State;
  outcome: Outcome;
}

export interface ReplayedAction<State> {
  sequence: number;
  request: JsonObject;
  /** Null when the request named no tool. */
  call: ToolCall | null;
  response: ActionResponse;
  before: State;
  after: State;
}

export interface Explanation {
  /** Why the agent did not win, as far as its own actions tell. */
  cause: Finding | null;
  firstDamage: Finding | null;
  /** Further findings, beside those two. */
  others: Finding[];
  /** What a scenario that has a solver can add. */
  solved?: Pick<Diagnosis, "actions" | "distance_to_win">;
}
