import type { Play, Refusal, Scenario, StepResult } from "../../../core/episode/scenario.ts";
import { refusal } from "../../../core/episode/tool-call.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import type { TaskContext } from "../domain.ts";
import type { ToolError, Value } from "../python/values.ts";
import type { State } from "../state.ts";
import type { Tool, ToolResult } from "../tool.ts";
import type { EditionName, Task } from "../wire.ts";
import type { Hearing } from "./hearing.ts";

/**
 * An edition holds the rules by which a run takes turns, ends and is graded. The first edition follows τ-bench and the
 * second τ²-bench, which comments here call "upstream". The tools and the diagnosis are shared between them.
 */
export interface Edition extends Pick<Scenario<State>, "actionsLeft"> {
  /** The name by which a data set says which edition it is for. */
  name: EditionName;
  /** The split that a run uses when it names none. */
  defaultSplit: string;
  /** The action limit of a run that sets none. */
  maxActions: number;
  /** The build's hash cannot see code. Raise this when the episode's rules, a refusal or the view changes. */
  rulesVersion: number | string;
  hearing: Hearing;

  /** Returns the agent's instructions, given the data set's policy. */
  instructions(policy: string): string;
  /** What the agent is taken to have said before the first action. */
  greeting: string;
  /** Extra rules for a model that plays the customer, one rule per entry. */
  customerRules: string[];
  /** Whether upstream runs that model at temperature 0, and not at its provider's default. */
  customerIsRepeatable: boolean;
  /** Whether a transfer ends the run. If not, only the customer can end it. */
  transferEnds: boolean;

  /** Returns a run's first state, by adding what this edition needs to the common starting `state`. */
  start(context: TaskContext, state: State, maxActions: number): State;
  /** Applies one player's action without mutating `state`. A player's mistake is returned as a refusal, not thrown. */
  step(context: TaskContext, state: State, play: Play): StepResult<State>;
  /** Says whether the run is still active, and otherwise how it ended. */
  outcome(state: State): Outcome;
  /** Whether a run in which the agent does nothing passes. */
  passesIdle(context: TaskContext): boolean;

  /**
   * Encodes a changed record for the run's state, in a form that `patched` can read. `original` is undefined for a new
   * record. Sealed digests cover the result, so the encoding must never change.
   */
  storeChange(original: string | undefined, text: string): string;
  /** A record as the grader compares it. By default everything counts but the order of fields, even 10 against 10.0. */
  comparable?(record: Value): Value;
  /** Turns a tool's error into the call's output and status. The status "fatal" ends the run. */
  reportError(error: ToolError): Pick<ToolResult, "output" | "status">;
  /** Returns the output for a call to a tool that is not among the player's `tools`. */
  unknownTool(name: string, tools: Tool[]): string;

  /** Says why a task is not valid in this edition, or returns null if it is. */
  findTaskFault(task: Task): string | null;
  /** Whether a task's `user_id` must be in the database. If not, it is only a guess, for the diagnosis. */
  tasksNameTheirUser: boolean;
}

export const REWARD_BASIS_MISMATCH = "a task has a reward_basis in the second edition, and only there";

/**
 * Refuses a malformed action. Like a tool's error, the refusal carries an `output`, so that a chat loop can pass every
 * refusal to its model in the same way.
 */
export function invalid(code: string, message: string): Refusal {
  return refusal("validation", code, message, { output: `Error: ${message}` });
}

/** Turns a tool call into a step's result. A failed call is a refusal, but it still moves the run to `state`. */
export function afterCall({ status, output: text }: ToolResult, state: State): StepResult<State> {
  const output = text.toWellFormed();
  if (status === "ok") return { ok: true, state, result: { output } };
  const [category, code] =
    status === "unknown_tool" ? (["validation", status] as const) : (["target", "tool_error"] as const);
  return { ...refusal(category, code, output, { output }), state };
}
