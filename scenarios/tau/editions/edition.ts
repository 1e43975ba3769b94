import type { Play, Refusal, Scenario, StepResult } from "../../../core/episode/scenario.ts";
import { refusal } from "../../../core/episode/tool-call.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import type { TaskContext } from "../domain.ts";
import type { ToolError } from "../python/values.ts";
import type { State } from "../state.ts";
import type { Called, Tool } from "../tool.ts";
import type { EditionName, Task } from "../wire.ts";

/** How an edition takes turns, ends and grades. The tools, the data sets and the diagnosis are shared. */
export interface Edition extends Pick<Scenario<State>, "actionsLeft"> {
  name: EditionName;
  defaultSplit: string;
  maxActions: number;
  /** The build's hash cannot see code. Raise this when the episode's rules, a refusal or the view changes. */
  rulesVersion: number | string;

  /** The agent's instructions, given the data set's policy. */
  instructions(policy: string): string;
  /** What the agent is taken to have said before the first action. */
  greeting: string;
  /** What a model that plays the customer is told of this edition, one rule to a line. */
  customerRules: string[];
  /** Whether a transfer ends the run. If not, only the customer can end it. */
  transferEnds: boolean;

  /** Completes `state`, which has what every edition starts with. */
  start(context: TaskContext, state: State, maxActions: number): State;
  step(context: TaskContext, state: State, play: Play): StepResult<State>;
  outcome(state: State): Outcome;
  /** Whether a run in which the agent does nothing passes. */
  passesIdle(context: TaskContext): boolean;

  /** What a run's state keeps of a record that it has changed. Sealed digests cover this, so it can never change. */
  storeChange(original: string | undefined, text: string): string;
  /** How a tool's error reads, and whether it ends the run. */
  reportError(error: ToolError): Pick<Called, "output" | "status">;
  /** The output of a call to a tool that is not among the player's `tools`. */
  unknownTool(name: string, tools: Tool[]): string;

  /** Why a task cannot be one of this edition's, or null. */
  findTaskFault(task: Task): string | null;
  /** Whether a task's `user_id` must be in the database. If not, it is only a guess, for the diagnosis. */
  tasksNameTheirUser: boolean;
}

export const MISPLACED_BASIS = "a task has a reward_basis in the second edition, and only there";

/** With an output, so that a chat loop can hand every refusal to its model in one way. */
export function invalid(code: string, message: string): Refusal {
  return refusal("validation", code, message, { output: `Error: ${message}` });
}

export function afterCall({ status, output: text }: Called, state: State): StepResult<State> {
  const output = text.toWellFormed();
  if (status === "ok") return { ok: true, state, result: { output } };
  const [category, code] =
    status === "unknown_tool" ? (["validation", status] as const) : (["target", "tool_error"] as const);
  return { ...refusal(category, code, output, { output }), state };
}
