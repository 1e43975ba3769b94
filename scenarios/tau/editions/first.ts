import type { Play, StepResult } from "../../../core/episode/scenario.ts";
import { readToolCall } from "../../../core/episode/tool-call.ts";
import { ACTIVE, completed, failed } from "../../../core/protocol/outcome.ts";
import { TRANSFER } from "../common-tools.ts";
import type { TaskContext } from "../domain.ts";
import { isExpectedDatabase, markOutputsSaid } from "../grade.ts";
import { STOP } from "../signals.ts";
import { exactArguments, type State } from "../state.ts";
import { callTool, FatalToolError } from "../tool.ts";
import { afterCall, type Edition, invalid, REWARD_BASIS_MISMATCH } from "./edition.ts";
import { SPEECH_ONLY } from "./hearing.ts";

export const FIRST_EDITION: Edition = {
  name: "tau-bench",
  defaultSplit: "test",
  maxActions: 30,
  rulesVersion: 2,
  hearing: SPEECH_ONLY,
  instructions: (policy) => policy,
  greeting: "Hello, you have reached customer support. What can I do for you?",
  customerRules: [],
  customerIsRepeatable: false,
  transferEnds: true,

  storeChange: (_original, text) => text,
  reportError: (error) => ({
    output: `Error: ${error.message}`,
    status: error instanceof FatalToolError ? "fatal" : "error",
  }),
  unknownTool: (name) => `Unknown action ${name}`,
  findTaskFault: ({ reward_basis }) => (reward_basis ? REWARD_BASIS_MISMATCH : null),
  tasksNameTheirUser: true,

  start: (_context, state) => state,

  step(context, state, play) {
    const read = readToolCall(play.request, '{"user_id": "first_last_1234"}');
    if (!read.ok) return invalid(read.failure.code, read.failure.message);
    if (play.request.action === "respond") return respond(context, state, play);
    if (play.actor !== "agent") return invalid("unknown_action", "The user's only action is respond.");
    if (play.request.action !== "call_tool") return invalid("unknown_action", "The actions are call_tool and respond.");

    const called = callTool(context, state.changes, read.call.name, exactArguments(play));
    let next: State = { ...state, changes: called.changes, phase: "agent" };
    if (called.status === "fatal") next = { ...next, ending: { reason: "tool_crashed", passed: false } };
    // A call to the transfer tool ends the run even when its arguments were wrong.
    return afterCall(called, read.call.name === TRANSFER ? graded(context, next, "transfer") : next);
  },

  outcome({ ending }) {
    if (!ending) return ACTIVE;
    if (ending.reason === "tool_crashed") return failed(ending.reason, "A tool could not do what it was asked.");
    if (ending.passed) return completed(ending.reason);
    return failed(ending.reason, "The conversation ended with the wrong changes made, or an answer not given.");
  },

  passesIdle: (context) => context.task.outputs.length === 0 && isExpectedDatabase(context, {}),
};

function respond(context: TaskContext, state: State, { actor, request: { content } }: Play): StepResult<State> {
  if (typeof content !== "string") return invalid("invalid_parameter", 'respond needs a string "content".');
  if (actor === "agent") {
    return {
      ok: true,
      state: {
        ...state,
        given: markOutputsSaid(context.task, state.given, context.domain.edition.hearing.speechIn(content)),
        phase: "user",
      },
      result: {},
    };
  }
  const next: State = { ...state, phase: "agent", message: content.toWellFormed() };
  const stops = state.phase !== "opening" && content.includes(STOP);
  return { ok: true, state: stops ? graded(context, next, "user_stop") : next, result: {} };
}

function graded(context: TaskContext, state: State, reason: "user_stop" | "transfer"): State {
  return {
    ...state,
    ending: { reason, passed: state.given.every(Boolean) && isExpectedDatabase(context, state.changes) },
  };
}
