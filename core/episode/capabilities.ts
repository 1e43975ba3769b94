import type { ActionResponse, PastAction } from "../protocol/action.ts";
import type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { DeterministicInputs, Outcome } from "../protocol/run.ts";
import type { JudgeBrief, UserBrief } from "../protocol/user.ts";
import type { Play, ToolCall } from "./scenario.ts";

// What only some scenarios have. Like the scenario itself, all of it is pure.

export interface Tasks {
  /** The tasks of a split, or of the default one, in order. */
  ids(split?: string): string[];
  /** Whether an agent that takes no step toward the goal passes this task. */
  passesIdle(inputs: DeterministicInputs): boolean;
  /** The data set that they come from, if they come from one. */
  dataset?: { id: string; splits: string[] };
  /** A task's own id, where runs know it by its position because that id gives the answer away. */
  upstreamId?(task: Pick<DeterministicInputs, "split" | "task_id">): string;
}

/** The lab plays the user outside the scenario, and records its moves like any others. */
export interface UserRole<State> {
  /** Whether the user has to act before the agent can. */
  isDue(state: State): boolean;
  /** What a model is told in order to play the user. */
  brief(inputs: DeterministicInputs): UserBrief;
  /** What plays this task's user with no model, if anything can. */
  script(inputs: DeterministicInputs): UserScript<State> | undefined;
}

export interface UserScript<State> {
  /** Goes into a run's provenance. It must change whenever the script would answer differently. */
  revision: string;
  /** False for a script that serves any task, to which the lab prefers a model. */
  isTasksOwn: boolean;
  /** The user's next move. The trial's number picks among wordings. */
  next(history: readonly PastMessage[], trial: number, state: State): UserMove;
}

export type PastMessage = Pick<PastAction, "actor" | "request" | "response">;
/** `unsure` marks a reply to something that the script may have misread. */
export type UserMessage = { content: string; unsure?: true };
export type UserMove = UserMessage | ToolCall;

/** The lab asks a model outside the scenario, and records its verdict as one more action. */
export interface JudgeRole<State> {
  /** Whether the run waits for the verdict. */
  isDue(state: State): boolean;
  /** What the model is to decide. */
  brief(inputs: DeterministicInputs): JudgeBrief;
}

export interface Diagnostics<State> {
  /** Why an ended run went as it did. It sees every state, the hidden parts included. */
  explain(episode: ReplayedEpisode<State>): Explanation;
  /** Equal for the actions of two runs that belong on one row of a diff. */
  alignmentKey(action: ReplayedAction<State>): string;
  /** The fields that the scenario reads from an action itself, outside `arguments`, in the order to show them. */
  actionParameters?: readonly string[];
}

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
  /** The first action after which the goal was out of reach. */
  firstDamage: Finding | null;
  /** Further findings, beside those two. */
  others: Finding[];
  /** Further fields of the diagnosis: those for a solver or a grader, and any that the scenario's wire.ts defines. */
  panels?: Pick<Diagnosis, "actions" | "distance_to_win" | "checks" | "differences" | "changes"> & JsonObject;
}
