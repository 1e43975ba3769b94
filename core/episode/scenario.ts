import type { ActionResponse, Actor, PastAction } from "../protocol/action.ts";
import type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
import type { Failure } from "../protocol/failure.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Briefing, DeterministicInputs, Outcome, ScenarioIdentity } from "../protocol/run.ts";
import type { UserBrief } from "../protocol/user.ts";

/**
 * A pure state machine: no I/O, clock or randomness. `State` is plain JSON that canonical JSON can hold.
 * Counting actions, and the action limit, belong to episode.ts.
 */
export interface Scenario<State = unknown> {
  identity: ScenarioIdentity;
  /** For a scenario that has data sets, the one that this copy of it plays on. */
  dataset?: { id: string; splits: string[] };
  taskIds(split?: string): string[];
  /** For a scenario whose tasks go by position, since their own ids give the answer away. */
  upstreamTaskId?: (task: Pick<DeterministicInputs, "split" | "task_id">) => string;
  defaultInputs: DeterministicInputs;
  briefing(inputs: DeterministicInputs): Briefing;
  start(inputs: DeterministicInputs): State;
  step(state: State, play: Play): StepResult<State>;
  /** The only way out to a player. */
  view(state: State): JsonObject;
  outcome(state: State): Outcome;
  /** For a scenario that counts toward `max_actions` in its own way, and ends itself at 0. */
  actionsLeft?(state: State): number;
  /** Whether an agent that takes no step toward the goal passes. */
  passesIdle(inputs: DeterministicInputs): boolean;
  /** For a scenario with a second player. */
  user?: UserRole<State>;
  /** For a scenario in which a model may have to judge the conversation. */
  judge?: { isDue(state: State): boolean; assertions(inputs: DeterministicInputs): string[] };
  /** The task's answers, sealed into the trace once the run has ended. */
  hidden(inputs: DeterministicInputs): JsonObject;
  diagnose(episode: ReplayedEpisode<State>): Explanation;
  /** Equal for the actions of two runs that belong on one row of a diff. */
  alignmentKey(action: ReplayedAction<State>): string;
}

/** One player's request. Only its `json` tells 10 from 10.0. */
export interface Play {
  actor: Actor;
  request: JsonObject;
  json: string;
}

/** What the lab needs in order to play the user. It does so outside the machine, and records the moves like any others. */
export interface UserRole<State> {
  isDue(state: State): boolean;
  brief(inputs: DeterministicInputs): UserBrief;
  /** Whether the task has a script, or else the scenario has one for any task. */
  scriptOf(inputs: DeterministicInputs): "own" | "general" | null;
  /** That script's next move. */
  script(
    inputs: DeterministicInputs,
    history: readonly PastMessage[],
    trial: number,
    state: State,
  ): UserMove | undefined;
}

export type PastMessage = Pick<PastAction, "actor" | "request" | "response">;
export type UserMessage = { content: string; unsure?: true };
export type UserMove = UserMessage | ToolCall;

export interface ToolCall {
  name: string;
  arguments: JsonObject;
}

/** A refusal is a value, and changes nothing unless it has a state. */
export type StepResult<State> = { ok: true; state: State; result: JsonObject } | (Refusal & { state?: State });
export type Refusal = { ok: false; failure: Failure };

export interface ReplayedEpisode<State> {
  inputs: DeterministicInputs;
  actions: ReplayedAction<State>[];
  finalState: State;
  outcome: Outcome;
}

export interface ReplayedAction<State> extends Play {
  sequence: number;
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
  /** What a scenario that has a solver or a grader can add. */
  panels?: Pick<Diagnosis, "actions" | "distance_to_win" | "checks" | "differences" | "changes" | "faults" | "phone">;
}
