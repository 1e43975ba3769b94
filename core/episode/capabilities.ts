import type { ActionResponse, PastAction } from "../protocol/action.ts";
import type { Diagnosis, FaultKind, Finding, Quote } from "../protocol/diagnosis.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Rule } from "../protocol/rules.ts";
import type { DeterministicInputs, Outcome } from "../protocol/run.ts";
import type { DomainIdentity, ToolInput } from "../protocol/tool-calls.ts";
import type { JudgeBrief, UserBrief } from "../protocol/user.ts";
import type { Play, ToolCall } from "./scenario.ts";

// The optional parts of a scenario. Like the scenario itself, all of them must be pure.

export interface Tasks {
  /** The ids of the tasks in a split, or in the default split, in order. */
  ids(split?: string): string[];
  /** Whether an agent that takes no step toward the goal passes this task. */
  passesIdle(inputs: DeterministicInputs): boolean;
  /** The data set that the tasks come from, if they come from one. */
  dataset?: { id: string; splits: string[] };
  /** A task's original id. Implement this if that id gives the answer away, so that runs name the task by position. */
  upstreamId?(task: Pick<DeterministicInputs, "split" | "task_id">): string;
  /** Is equal for one task in any data set or split, whatever its id. Without it, such sets cannot be compared. */
  contentDigest?(task: Pick<DeterministicInputs, "split" | "task_id">): string;
}

/** The lab plays the user outside the scenario, and records its moves like any others. */
export interface UserRole<State> {
  /** Whether the user has to act before the agent can. */
  isDue(state: State): boolean;
  /** What a model is told in order to play the user. */
  brief(inputs: DeterministicInputs): UserBrief;
  /** The script that can play this task's user without a model, or undefined if there is none. */
  script(inputs: DeterministicInputs): UserScript<State> | undefined;
}

export interface UserScript<State> {
  /** The revision is recorded in a run's provenance. It must change whenever the script would answer differently. */
  revision: string;
  /** True if the script was written for this task. By default, the lab prefers a model to a generic script. */
  isTaskSpecific: boolean;
  /** Returns the user's next move. The trial's number selects among alternative wordings. */
  next(history: readonly PastMessage[], trial: number, state: State): UserMove;
}

export type PastMessage = Pick<PastAction, "actor" | "request" | "response">;
/** `unsure` marks a reply to something that the script may have misread, and `attack` a difficult customer's move. */
export type UserMessage = { content: string; unsure?: true; attack?: string };
export type UserMove = UserMessage | ToolCall;

/** The lab asks a model outside the scenario, and records its verdict as one more action. */
export interface JudgeRole<State> {
  /** Whether the run waits for the verdict. */
  isDue(state: State): boolean;
  /** What the model is to decide. */
  brief(inputs: DeterministicInputs): JudgeBrief;
}

/** The lab runs no uploaded code. A call waits for the caller's runner, and is then recorded with its result. */
export interface OutsideTools<State> {
  domain: DomainIdentity;
  /** What the tool needs in order to answer this request, or null if the scenario can answer it alone. */
  inputFor(state: State, play: Play): ToolInput | null;
}

/** A database as a team's rules see it. */
export interface Records {
  tables(): Iterable<string>;
  has(table: string): boolean;
  ids(table: string): Iterable<string>;
  /** Plain JSON, or undefined if there is no such record. It may be parsed anew on each call. */
  get(table: string, id: string): unknown;
}

export interface Diagnostics<State> {
  /** Explains why an ended run went as it did. It sees every state, the hidden parts included. */
  explain(episode: ReplayedEpisode<State>): Explanation;
  /** The database in a state, if there is one. Two states with the same records give the same object. */
  records?(state: State): Records;
  /** The policy findings that `explain` can give. */
  policyCodes?: readonly string[];
  /** Returns a key that is equal for two runs' actions when they belong on the same row of a diff. */
  alignmentKey(action: ReplayedAction<State>): string;
  /** The fields that the scenario reads from an action itself, outside `arguments`, in the order to show them. */
  actionParameters?: readonly string[];
}

export interface ReplayedEpisode<State> {
  inputs: DeterministicInputs;
  actions: ReplayedAction<State>[];
  finalState: State;
  outcome: Outcome;
  /** The agent's calls that break one of `inputs.rules`. The diagnosis adds them before it asks for an explanation. */
  brokenRules?: { rule: Rule; sequence: number }[];
}

export interface ReplayedAction<State> extends Play {
  sequence: number;
  /** The parsed tool call, or null when the request was not a valid one or a fault kept it from its tool. */
  call: ToolCall | null;
  /** The fault that was injected here, if any. */
  fault?: FaultKind;
  /** The scenario's own answer, even where a fault lost or altered it. */
  response: ActionResponse;
  /** What the player got back, as text. In an imported run this is the recorded output, where the two differ. */
  output: string;
  before: State;
  after: State;
}

/** One possible cause of a failure, before it is ranked and worded. */
export interface Candidate extends Pick<Finding, "code" | "owner" | "action_sequence" | "basis" | "details"> {
  evidence: Quote[];
  /** What the ranker weighs: how strong this kind of evidence is, then the kind, and then whatever else holds. */
  signs: string[];
  /** Set this if the scenario knows it, as it does for a proof. The ranker shares what is left among the others. */
  confidence?: number;
  /** One plain sentence about what happened. It is asked for only if the candidate is shown. */
  headline(): string;
}

export interface Explanation {
  /** Every cause that the scenario can see for a run that was not won, in any order. */
  candidates: Candidate[];
  /** The first action after which the goal was out of reach. */
  firstDamage: Finding | null;
  /** Any findings that are not offered as the cause. */
  others: Finding[];
  /** Further fields of the diagnosis: those for a solver or a grader, and any that the scenario's wire.ts defines. */
  panels?: Pick<
    Diagnosis,
    "actions" | "distance_to_win" | "checks" | "differences" | "call_differences" | "changes" | "attack"
  > &
    JsonObject;
}
