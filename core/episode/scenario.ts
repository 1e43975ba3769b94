import type { Actor } from "../protocol/action.ts";
import type { Failure } from "../protocol/failure.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Briefing, DeterministicInputs, Outcome, ScenarioIdentity } from "../protocol/run.ts";
import type { Diagnostics, JudgeRole, OutsideTools, Tasks, UserRole } from "./capabilities.ts";
import type { SharedData } from "./shared-data.ts";

/**
 * A task as a pure state machine, with no I/O, clock or randomness. `State` is plain JSON, which is stored after each
 * action. The lab counts the actions and enforces their limit.
 */
export interface Scenario<State = unknown> {
  /** Its `build` is a hash that must change whenever anything below would answer differently. */
  identity: ScenarioIdentity;
  /** The task and the limits that a run gets when its request names none. */
  defaultInputs: DeterministicInputs;
  /** The instructions and tools that the agent is given. They must not give the answer away. */
  briefing(inputs: DeterministicInputs): Briefing;
  /** The state before the first action. The same inputs always give the same state. */
  start(inputs: DeterministicInputs): State;
  /** Plays one request, which may hold anything. It never changes `state`, and refuses a mistake without throwing. */
  step(state: State, play: Play): StepResult<State>;
  /** What a player can see now. Nothing else of the state reaches a player. */
  view(state: State): JsonObject;
  /** `ACTIVE` while the run goes on, and then its grade. */
  outcome(state: State): Outcome;
  /** The task's answers, which are sealed into the trace once the run has ended. */
  hidden(inputs: DeterministicInputs): JsonObject;

  /** Lists the tasks. Without it, the scenario has only the task in `defaultInputs`. */
  tasks?: Tasks;
  /** Holds large data that runs share, so that each trace can prove it unchanged. Freeze any other constants. */
  shared?: SharedData;
  /** Adds a second player, who acts between the agent's turns. */
  user?: UserRole<State>;
  /** Adds a judge, for a grade that depends on a model's reading of the run. */
  judge?: JudgeRole<State>;
  /** Present if the tools are a team's own. They run outside the lab, and a call's `Play` brings its result. */
  outsideTools?: OutsideTools<State>;
  /**
   * Present if the runs are logs from a world that the lab lacks. They can only be imported, each call's `Play` brings its
   * result, and none is graded. Unless `listsTools`, the agent may have had other tools than the briefing's.
   */
  log?: { listsTools: boolean };
  /** Explains runs in this scenario's terms. Without it, a diagnosis has only the findings that fit any scenario. */
  diagnostics?: Diagnostics<State>;
  /** Overrides how actions count toward `max_actions`. The scenario must then end the run itself at 0. */
  actionsLeft?(state: State): number;
  /** Whether the agent's next action is left out of `max_actions`, as one that answers a difficult customer is. */
  hasFreeAction?(state: State): boolean;
  /** Whether one of the agent's tools looks records up or changes them. It is undefined for any other name. */
  toolKind?(name: string): ToolKind | undefined;
}

export type ToolKind = "read" | "write";

/** One player's request. */
export interface Play {
  actor: Actor;
  request: JsonObject;
  /** The request's exact text, which keeps what parsing loses, such as the difference between 10 and 10.0. */
  json: string;
  /** What a team's own tool gave for this call, as the JSON text of a `ToolResult`. */
  toolResultJson?: string;
  /** The action counts toward no limit. A scenario that keeps counts of its own must leave them as they are. */
  isFree?: true;
}

export interface ToolCall {
  name: string;
  arguments: JsonObject;
}

/** A refusal is recorded like any other result. It changes nothing unless it has a state. */
export type StepResult<State> = { ok: true; state: State; result: JsonObject } | (Refusal & { state?: State });
export type Refusal = { ok: false; failure: Failure };

/** The ids of the tasks that a run can be started on. */
export function taskIdsOf({ tasks, defaultInputs }: Scenario, split?: string): string[] {
  return tasks?.ids(split) ?? [defaultInputs.task_id];
}
