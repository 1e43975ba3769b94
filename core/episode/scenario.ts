import type { Actor } from "../protocol/action.ts";
import type { Failure } from "../protocol/failure.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Briefing, DeterministicInputs, Outcome, ScenarioIdentity } from "../protocol/run.ts";
import type { Diagnostics, JudgeRole, Tasks, UserRole } from "./capabilities.ts";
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
  /** Plays one request, which may hold anything. It never changes `state`, and a mistake is a refusal and not a throw. */
  step(state: State, play: Play): StepResult<State>;
  /** What a player can see now. Nothing else of the state reaches a player. */
  view(state: State): JsonObject;
  /** `ACTIVE` while the run goes on, and then its grade. */
  outcome(state: State): Outcome;
  /** The task's answers, which are sealed into the trace once the run has ended. */
  hidden(inputs: DeterministicInputs): JsonObject;

  /** For more than the one task of `defaultInputs`. */
  tasks?: Tasks;
  /** For large data that runs share. Each trace then shows that it was left unchanged. Freeze any other constants. */
  shared?: SharedData;
  /** For a second player, who acts between the agent's turns. */
  user?: UserRole<State>;
  /** For a grade that rests on a model's reading of the run. */
  judge?: JudgeRole<State>;
  /** For causes of its own. Without it, a diagnosis has only what holds in any scenario. */
  diagnostics?: Diagnostics<State>;
  /** For counting toward `max_actions` in its own way. The scenario then ends the run itself at 0. */
  actionsLeft?(state: State): number;
}

/** One player's request. */
export interface Play {
  actor: Actor;
  request: JsonObject;
  /** The request's exact text. Only this tells 10 from 10.0. */
  json: string;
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
