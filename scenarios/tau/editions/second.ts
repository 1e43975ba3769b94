import type { Play, StepResult } from "../../../core/episode/scenario.ts";
import { readToolCall } from "../../../core/episode/tool-call.ts";
import type { Actor } from "../../../core/protocol/action.ts";
import { ACTIVE, completed, failed, OUT_OF_ACTIONS } from "../../../core/protocol/outcome.ts";
import { Verdicts } from "../../../core/protocol/user.ts";
import type { TaskContext } from "../domain.ts";
import { assertionsHold, initialChanges } from "../environment.ts";
import { argumentsOf, gives, isExpectedDatabase, judgedAssertions, markOutputsSaid, matchesAction } from "../grade.ts";
import { earlierCalls, turnAfterHistory } from "../history.ts";
import { patchBetween } from "../patch.ts";
import type { ToolError } from "../python/values.ts";
import { endsConversation, GREETING, TRANSFERRED } from "../signals.ts";
import { exactArguments, type State, type Tally } from "../state.ts";
import { callTool, RewordedError, withResult } from "../tool.ts";
import { afterCall, type Edition, invalid, REWARD_BASIS_MISMATCH } from "./edition.ts";
import { SPEECH_ONLY, textBeside } from "./hearing.ts";

export const MAX_ERRORS = 10;

/**
 * A tool call costs two steps: one for the message that holds it, and one for the results. Further calls in the same
 * message cost nothing more.
 */
const STEPS_OF_A_CALL = 2;

export const SECOND_EDITION: Edition = {
  name: "tau2-bench",
  defaultSplit: "base",
  maxActions: 200,
  rulesVersion: "tau2-2",
  hearing: SPEECH_ONLY,

  instructions: (policy) => `<instructions>
You are a customer-service agent, and have just greeted a customer. Help them, within the policy below.
In each turn, either write to the customer or call a tool. Text beside a tool call does not reach them.
</instructions>
<policy>
${policy}
</policy>`,
  greeting: GREETING,
  customerRules: [`When the agent says that you are being transferred, reply with ${TRANSFERRED} and nothing else.`],
  customerIsRepeatable: true,
  transferEnds: false,

  storeChange: (original, text) => (original === undefined ? text : patchBetween(original, text)),
  reportError: (error) => ({ output: `Error: ${wordingOf(error)}`, status: "error" }),
  unknownTool: (name, tools) =>
    tools.length === 0 ? "Error: User tools not available" : `Error: Tool '${name}' not found.`,
  findTaskFault: ({ reward_basis }) => (reward_basis ? null : REWARD_BASIS_MISMATCH),
  tasksNameTheirUser: false,

  start(context, state, maxActions) {
    const { matched, ...progress } = progressAtStart(context);
    return {
      ...state,
      ...progress,
      ...turnAfterHistory(context.task),
      tally: { steps_left: maxActions, errors: 0, matched, calling: null },
    };
  },

  step(context, state, play) {
    if (play.actor === "judge") return judge(context, state, play);
    const step = playAction(context, state, play);
    if (play.isFree) return step;
    const before = tallyOf(state);
    const spoke = step.ok && play.request.action === "respond";
    const continues = play.request.same_message === true && before.calling === play.actor;
    const tally: Tally = {
      ...tallyOf(step.state ?? state),
      steps_left: Math.max(0, before.steps_left - (spoke ? 1 : continues ? 0 : STEPS_OF_A_CALL)),
      errors: before.errors + Number(!step.ok),
      calling: spoke ? null : play.actor,
    };
    const next = { ...(step.state ?? state), tally };

    // Reaching a limit fails the run, even if the customer ends the conversation on the same step.
    if (tally.errors >= (context.task.max_errors ?? MAX_ERRORS))
      return { ...step, state: ended(next, "too_many_errors", false) };
    if (tally.steps_left === 0) return { ...step, state: ended(next, "action_limit", false) };
    const stops = spoke && play.actor === "user" && endsConversation(String(play.request.content));
    return { ...step, state: stops ? graded(context, next) : next };
  },

  outcome({ ending }) {
    if (!ending) return ACTIVE;
    if (ending.reason === "action_limit") return OUT_OF_ACTIONS;
    if (ending.reason === "too_many_errors") return failed(ending.reason, "Too many tool calls failed.");
    return ending.passed
      ? completed(ending.reason)
      : failed(ending.reason, "The conversation ended with a check that counts not met.");
  },

  actionsLeft: (state) => tallyOf(state).steps_left,

  passesIdle: (context) =>
    judgedAssertions(context.task).length === 0 && passesUnjudged(context, progressAtStart(context)),
};

/** The parts of a run's state that are graded. */
type Graded = Pick<State & Tally, "changes" | "given" | "matched">;

/** Upstream grades the whole conversation, so what the task's history says and calls already counts. */
function progressAtStart(context: TaskContext): Graded {
  const { domain, task } = context;
  const said = task.history?.flatMap(({ actor, content = "" }) => (actor === "agent" ? [content] : [])) ?? [GREETING];
  const calls = earlierCalls(task);
  return {
    changes: initialChanges(context),
    given: task.outputs.map((output) => said.some((text) => gives(domain.edition.hearing.speechIn(text), output))),
    matched: task.actions.map((action) => calls.some((call) => matchesAction(action, call.name, argumentsOf(call)))),
  };
}

function playAction(context: TaskContext, state: State, play: Play): StepResult<State> {
  const { actor, request } = play;
  const read = readToolCall(request, '{"id": "A1"}');
  if (!read.ok) return invalid(read.failure.code, read.failure.message);
  if (request.action === "respond") return respond(context, state, actor, request.content);
  if (request.action !== "call_tool") return invalid("unknown_action", "The actions are call_tool and respond.");

  // Expected actions are matched before the call, since a tool may mutate its arguments. A call that fails still counts
  // as a match.
  const [given, tally] = [exactArguments(play), tallyOf(state)];
  const matched = context.task.actions.map(
    (action, index) => tally.matched[index] || matchesAction(action, read.call.name, given),
  );
  const called = play.toolResultJson
    ? withResult(context, state.changes, JSON.parse(play.toolResultJson))
    : callTool(context, state.changes, read.call.name, given, actor);
  // The grader searches all of the agent's text, including what it wrote beside a tool call.
  const reasoning = actor === "agent" ? textBeside(context.domain.edition.hearing, request) : "";
  return afterCall(called, {
    ...state,
    given: markOutputsSaid(context.task, state.given, reasoning),
    changes: called.changes,
    phase: actor,
    tally: { ...tally, matched },
  });
}

function respond({ domain, task }: TaskContext, state: State, actor: Actor, content: unknown): StepResult<State> {
  if (typeof content !== "string") return invalid("invalid_parameter", 'respond needs a string "content".');
  const next: State =
    actor === "agent"
      ? { ...state, given: markOutputsSaid(task, state.given, domain.edition.hearing.speechIn(content)), phase: "user" }
      : { ...state, message: content.toWellFormed(), phase: "agent" };
  return { ok: true, state: next, result: {} };
}

/**
 * Grades a finished conversation. The judge is asked only if the task has assertions for it and all else has passed.
 */
function graded(context: TaskContext, state: State): State {
  const passes = passesUnjudged(context, { ...state, ...tallyOf(state) });
  return passes && judgedAssertions(context.task).length > 0
    ? { ...state, phase: "judge" }
    : ended(state, "user_stop", passes);
}

function passesUnjudged(context: TaskContext, { changes, given, matched }: Graded): boolean {
  const components = {
    DB: () => isExpectedDatabase(context, changes),
    ENV_ASSERTION: () => assertionsHold(context, changes),
    ACTION: () => matched.every(Boolean),
    COMMUNICATE: () => given.every(Boolean),
    NL_ASSERTION: () => true,
  };
  return (context.task.reward_basis ?? []).every((component) => components[component]());
}

function judge({ task }: TaskContext, state: State, { request }: Play): StepResult<State> {
  const verdicts = Verdicts.safeParse(request.verdicts).data;
  if (state.phase !== "judge" || verdicts?.length !== judgedAssertions(task).length) {
    return invalid("invalid_parameter", "A verdict comes after the conversation, and has a word on each assertion.");
  }
  return {
    ok: true,
    state: ended(
      state,
      "user_stop",
      verdicts.every(({ met }) => met),
    ),
    result: {},
  };
}

function wordingOf(error: ToolError): string {
  return error instanceof RewordedError ? error.reworded : error.message.replace(/^./, (first) => first.toUpperCase());
}

function ended(state: State, reason: NonNullable<State["ending"]>["reason"], passed: boolean): State {
  return { ...state, ending: { reason, passed } };
}

function tallyOf({ tally }: State): Tally {
  if (!tally) throw new Error("A second-edition state has no tally.");
  return tally;
}
