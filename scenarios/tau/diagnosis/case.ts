import { type Call as PlainCall, type Transcript, transcriptOf } from "../../../core/diagnosis/transcript.ts";
import type { ReplayedEpisode } from "../../../core/episode/capabilities.ts";
import type { Finding } from "../../../core/protocol/diagnosis.ts";
import type { Rule } from "../../../core/protocol/rules.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import { Verdicts } from "../../../core/protocol/user.ts";
import { TRANSFER } from "../common-tools.ts";
import type { Changes } from "../database.ts";
import type { Domain, TaskContext } from "../domain.ts";
import { playReference, type Reference } from "../grade.ts";
import type { Dict } from "../python/values.ts";
import { endsConversation } from "../signals.ts";
import { exactArguments, type State } from "../state.ts";
import { type Tool, toolsOf } from "../tool.ts";
import type { Task } from "../wire.ts";

export interface Call extends PlainCall {
  /** Undefined when there is no such tool. */
  tool: Tool | undefined;
  /** The arguments as Python would read them. */
  given: Dict;
  before: Changes;
  after: Changes;
}

/** An ended customer-service run: its transcript, with its task and its states. */
export interface ServiceCase extends TaskContext, Transcript<Call> {
  /** The data set's policy, to quote from. */
  policy: string;
  reference: Reference;
  judged?: { sequence: number; verdicts: Verdicts };
  /** Those of the harness that recorded an imported run. */
  recordedVerdicts?: Verdicts;
  /** Whether the task's own script played the customer. */
  isScripted: boolean;
  /** The actions at which a scripted customer could not follow the agent. */
  unsureAt: number[];
  /** The customer only thought of ending the conversation, and the harness took that for the end. */
  stoppedInThought: boolean;
  /** The team's own rules, and the agent's calls that break them. */
  teamRules: Rule[];
  brokenRules: { rule: Rule; sequence: number }[];
  final: State;
  outcome: Outcome;
}

export function layOut(
  context: TaskContext,
  policy: string,
  { inputs, actions, finalState, outcome, brokenRules = [] }: ReplayedEpisode<State>,
): ServiceCase {
  const transcript = transcriptOf(actions, (call, action) => ({
    ...call,
    tool: toolsOf(context.domain, call.actor).find(({ name }) => name === call.name),
    given: exactArguments(action),
    before: action.before.changes,
    after: action.after.changes,
  }));
  const byUser = actions.filter(({ actor }) => actor === "user");
  const verdict = actions.find(({ actor, response }) => actor === "judge" && response.ok);
  const heard = transcript.messages.findLast(({ actor }) => actor === "user");
  return {
    ...context,
    ...transcript,
    // The first builds have the text beside a call in its reasoning.
    ...(context.domain.edition.hearing.besideCall === "reasoning" && {
      asides: transcript.thoughts.filter(({ sequence }) => actions[sequence - 1]?.request.action === "call_tool"),
    }),
    policy,
    reference: referenceOf(context),
    judged: verdict && { sequence: verdict.sequence, verdicts: Verdicts.parse(verdict.request.verdicts) },
    recordedVerdicts: Verdicts.safeParse(
      byUser.findLast(({ request }) => request.recorded_verdicts)?.request.recorded_verdicts,
    ).data,
    isScripted: inputs.user?.kind === "scripted",
    unsureAt: byUser.filter(({ request }) => request.unsure === true).map(({ sequence }) => sequence),
    stoppedInThought: outcome.reason === "user_stop" && !endsConversation(heard?.text ?? ""),
    teamRules: inputs.rules ?? [],
    brokenRules,
    final: finalState,
    outcome,
  };
}

const references = new WeakMap<Task, { domain: Domain; reference: Reference }>();

/** A set's trials of a task are diagnosed one after another, and share its reference. */
function referenceOf(context: TaskContext): Reference {
  const { task, domain } = context;
  const known = references.get(task);
  const reference = known?.domain === domain ? known.reference : playReference(context);
  references.set(task, { domain, reference });
  return reference;
}

/** In the first edition, even one with wrong arguments ends the run. */
export function transferOf({ calls, outcome }: ServiceCase): Call | undefined {
  return calls.find(({ name, ok }) => name === TRANSFER && (ok || outcome.reason === "transfer"));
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
