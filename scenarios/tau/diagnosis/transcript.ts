import type { ReplayedEpisode } from "../../../core/episode/capabilities.ts";
import type { Actor } from "../../../core/protocol/action.ts";
import type { Finding } from "../../../core/protocol/diagnosis.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import { splitThought } from "../../../core/protocol/thoughts.ts";
import { Verdicts } from "../../../core/protocol/user.ts";
import { TRANSFER } from "../common-tools.ts";
import type { Changes } from "../database.ts";
import type { TaskContext } from "../domain.ts";
import { textBeside } from "../editions/hearing.ts";
import { playReference, type Reference } from "../grade.ts";
import type { Dict } from "../python/values.ts";
import { endsConversation } from "../signals.ts";
import { exactArguments, type State } from "../state.ts";
import { type Tool, toolsOf } from "../tool.ts";

export interface Message {
  sequence: number;
  actor: Actor;
  text: string;
  /** A scripted customer could not follow the agent. */
  unsure: boolean;
}

export interface Call {
  sequence: number;
  actor: Actor;
  name: string;
  /** Undefined when there is no such tool. */
  tool: Tool | undefined;
  given: Dict;
  ok: boolean;
  output: string;
  before: Changes;
  after: Changes;
}

/** An ended run, laid out for the rules that explain it. */
export interface Case extends TaskContext {
  reference: Reference;
  messages: Message[];
  /** The agent's. */
  calls: Call[];
  /** The customer's too. */
  allCalls: Call[];
  judged?: { sequence: number; verdicts: Verdicts };
  /** Those of the harness that recorded an imported run. */
  recordedVerdicts?: Verdicts;
  /** What the agent wrote beside its tool calls, which nobody heard. */
  asides: Message[];
  /** The agent's private reasoning. */
  thoughts: Message[];
  /** The customer only thought of ending the conversation, and the harness took that for the end. */
  stoppedInThought: boolean;
  final: State;
  outcome: Outcome;
  /** The sequence of the last action. */
  last: number | null;
}

export function layOut(context: TaskContext, { actions, finalState, outcome }: ReplayedEpisode<State>): Case {
  const { hearing } = context.domain.edition;
  const found: Case = {
    ...context,
    reference: playReference(context),
    messages: [],
    calls: [],
    allCalls: [],
    asides: [],
    thoughts: [],
    stoppedInThought: false,
    final: finalState,
    outcome,
    last: actions.at(-1)?.sequence ?? null,
  };
  for (const action of actions) {
    const { sequence, actor, request, call, response } = action;
    const content = typeof request.content === "string" ? request.content : "";
    const note = (list: Message[], text: unknown) =>
      actor === "agent" && typeof text === "string" && text && list.push({ sequence, actor, text, unsure: false });
    if (request.action !== "respond") note(found.asides, textBeside(hearing, request));
    for (const thought of [request.reasoning, splitThought(content).thought]) note(found.thoughts, thought);
    if (actor === "judge" && response.ok) found.judged = { sequence, verdicts: Verdicts.parse(request.verdicts) };
    if (actor === "user" && request.recorded_verdicts)
      found.recordedVerdicts = Verdicts.safeParse(request.recorded_verdicts).data;
    if (actor === "user")
      found.stoppedInThought = endsConversation(content) && !endsConversation(splitThought(content).speech);
    if (request.action === "respond" && response.ok) {
      found.messages.push({
        sequence,
        actor,
        text: actor === "agent" ? hearing.speechIn(content) : splitThought(content).speech,
        unsure: request.unsure === true,
      });
    } else if (request.action === "call_tool" && call) {
      found.allCalls.push({
        sequence,
        actor,
        name: call.name,
        given: exactArguments(action),
        ok: response.ok,
        tool: toolsOf(context.domain, actor).find(({ name }) => name === call.name),
        output: action.output,
        before: action.before.changes,
        after: action.after.changes,
      });
    }
  }
  return { ...found, calls: found.allCalls.filter(({ actor }) => actor === "agent") };
}

/** In the first edition, even one with wrong arguments ends the run. */
export function transferOf({ calls, outcome }: Case): Call | undefined {
  return calls.findLast(({ name, ok }) => name === TRANSFER && (ok || outcome.reason === "transfer"));
}

/** What one player wrote before an action. */
export function saidBy(actor: Actor, { messages }: Case, before = Number.POSITIVE_INFINITY): Message[] {
  return messages.filter((message) => message.actor === actor && message.sequence < before);
}

/** The agent's by a rule, unless `more` says otherwise. */
export function finding(
  code: string,
  action_sequence: number | null,
  message: string,
  more: Partial<Pick<Finding, "owner" | "basis">> & Finding["details"] = {},
): Finding {
  const { owner = "agent", basis = "rule", ...details } = more;
  return { code, owner, action_sequence, message: message.toWellFormed(), basis, details };
}
