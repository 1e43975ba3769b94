import type { Play, Refusal, Scenario, StepResult } from "../../../core/episode/scenario.ts";
import { refusal } from "../../../core/episode/tool-call.ts";
import type { Task } from "../../../core/protocol/dataset.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import type { Tables } from "../database.ts";
import type { Domain } from "../domain.ts";
import type { State } from "../state.ts";
import type { Called } from "../tool.ts";

/** A task with what it is played on. */
export interface TaskContext {
  domain: Domain;
  tables: Tables;
  task: Task;
}

/** How an edition takes turns, ends and grades. The tools, the data sets and the diagnosis are shared. */
export interface Edition extends Pick<Scenario<State>, "actionsLeft"> {
  defaultSplit: string;
  maxActions: number;
  /** The build's hash cannot see code. Raise this when the episode's rules, a refusal or the view changes. */
  rulesVersion: number | string;
  instructions(policy: string): string;
  /** `state` has what every edition starts with. */
  start(context: TaskContext, state: State, maxActions: number): State;
  step(context: TaskContext, state: State, play: Play): StepResult<State>;
  outcome(state: State): Outcome;
  passesIdle(context: TaskContext): boolean;
}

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
