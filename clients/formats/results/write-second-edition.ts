import { timestamp } from "../../../core/protocol/fields.ts";
import { type Outcome, secondsOf } from "../../../core/protocol/run.ts";
import { actionsOf, type RecordedAction } from "../../../core/protocol/trace.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import { readUsage } from "../../../core/protocol/usage.ts";
import { domainOf } from "../../../scenarios/tau/builds.ts";
import { MAX_ERRORS } from "../../../scenarios/tau/editions/second.ts";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import { fromPlain, type Value } from "../../../scenarios/tau/python/values.ts";
import { GREETING } from "../../../scenarios/tau/signals.ts";
import { exactArguments } from "../../../scenarios/tau/state.ts";
import type { EarlierCall, EarlierMessage, Task } from "../../../scenarios/tau/wire.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { dollarsFor, instructionsOf, outputSeen, taskOf } from "./write.ts";
import { tau2RewardInfo } from "./write-tau2-reward.ts";
import { tau2History, tau2Messages, tau2Task } from "./write-tau2-task.ts";

/** All that a results file needs from one run, so that its evidence need not be kept. */
export interface SimulationEntry {
  simulation: object;
  task: Task;
  policy: string;
}

/** Returns the text of a τ²-bench results file. */
export function secondEditionResults(set: TrialSet, entries: SimulationEntry[]): string {
  const tasks = [...new Map(entries.map(({ task }) => [task.id, task])).values()];
  const { user } = set;
  const userModel = user && "model" in user ? user.model : set.settings.user_model;
  const results = {
    timestamp: timestamp(Date.now()),
    info: {
      // Upstream requires the commit of its own code, which did not play these runs.
      git_commit: "unknown",
      num_trials: set.trials,
      max_steps: set.max_actions,
      max_errors: tasks[0]?.max_errors ?? MAX_ERRORS,
      user_info: { implementation: `tavernbench_${user?.kind}`, llm: userModel },
      agent_info: { implementation: "tavernbench", llm: set.agent_metadata.model },
      environment_info: { domain_name: set.scenario_id, policy: entries[0]?.policy },
    },
    tasks: tasks.map(tau2Task),
    simulations: entries.map(({ simulation }) => simulation),
  };
  return `${dumps(asValue(results))}\n`;
}

/** Converts a scored run. */
export function simulationEntry(evidence: EvidenceExport): SimulationEntry {
  const { run, trace } = evidence;
  const task = taskOf(evidence);
  const played = actionsOf(trace).filter(({ actor }) => actor !== "judge");
  const turns = byMessage(played).map((actions) => ({ first: actions[0], message: messageOf(evidence, actions) }));
  const opening = task.history ?? [{ actor: "agent", content: GREETING }];
  const messages = [
    ...tau2History(opening),
    ...turns.flatMap(({ first, message }) =>
      tau2Messages(message, `call_${first.action_sequence}`, {
        timestamp: first.occurred_at,
        cost: dollarsFor([first]),
        usage: usageOf(first),
      }),
    ),
  ];
  const termination_reason = terminationOf(run.outcome);
  const endedAt = run.ended_at ?? run.started_at;
  const simulation = {
    id: run.id,
    task_id: task.id,
    trial: run.trial,
    timestamp: endedAt,
    start_time: run.started_at,
    end_time: endedAt,
    // Upstream requires a number, even for an import whose file gave none.
    duration: secondsOf(run, run.settings.recorded_seconds) ?? 0,
    termination_reason,
    agent_cost: dollarsFor(played.filter(({ actor }) => actor === "agent")),
    user_cost: dollarsFor(played.filter(({ actor }) => actor === "user")),
    reward_info: GRADED_ENDINGS.includes(termination_reason)
      ? tau2RewardInfo(evidence, task, [...opening, ...turns.map(({ message }) => message)])
      : { reward: Number(run.outcome.passed), reward_basis: null },
    messages: messages.map((message, turn_idx) => ({ ...message, turn_idx })),
    mode: "half_duplex",
    info: { tavernbench: { origin: run.origin, reason: run.outcome.reason, detail: run.outcome.detail } },
  };
  return { simulation, task, policy: policyIn(instructionsOf(evidence)) };
}

const GRADED_ENDINGS = ["user_stop", "agent_stop"];
const BROKEN_ENDINGS = ["timeout", "agent_error", "user_error", "context_window_exceeded", "unexpected_error"];

function terminationOf({ reason, detail = "" }: Outcome): string {
  if (reason === "action_limit") return "max_steps";
  if (reason && [...GRADED_ENDINGS, "too_many_errors"].includes(reason)) return reason;
  // The detail of an imported run that broke off names the ending that its file recorded.
  if (reason === "aborted_upstream") return BROKEN_ENDINGS.find((name) => detail.includes(name)) ?? "unexpected_error";
  return "agent_error";
}

type ActionsOfMessage = [RecordedAction, ...RecordedAction[]];

const isSpeech = ({ request, response }: RecordedAction) => request.action === "respond" && response.ok;

/** Groups actions as the lab charged steps for them, so that the file reaches a limit where the run did. */
function byMessage(actions: RecordedAction[]): ActionsOfMessage[] {
  const groups: ActionsOfMessage[] = [];
  for (const action of actions) {
    const group = groups.at(-1);
    const continues = action.request.same_message === true && !isSpeech(action) && group?.[0].actor === action.actor;
    if (continues && !isSpeech(group[0])) group.push(action);
    else groups.push([action]);
  }
  return groups;
}

function messageOf(evidence: EvidenceExport, actions: ActionsOfMessage): EarlierMessage {
  const [first] = actions;
  const actor = first.actor === "user" ? "user" : "agent";
  if (isSpeech(first)) return { actor, content: String(first.request.content) };
  const besideCall = domainOf(evidence.run.scenario)?.edition.hearing.besideCall ?? "content";
  const texts = actions
    .filter(reachedTools)
    .map(({ request }) => request[besideCall])
    .filter((text) => typeof text === "string" && text !== "");
  return { actor, content: texts.join("\n") || undefined, calls: actions.map((action) => callOf(evidence, action)) };
}

function reachedTools({ response }: RecordedAction): boolean {
  return response.ok || ["tool_error", "unknown_tool"].includes(response.failure.code);
}

/** The format has no place for a malformed request. As a call of a tool that does not exist, it fails again if replayed. */
function callOf(evidence: EvidenceExport, action: RecordedAction): EarlierCall {
  const { request, request_json: json, response } = action;
  const call = reachedTools(action)
    ? { name: String(request.name), arguments: dumps(exactArguments({ request, json })) }
    : { name: "malformed_action", arguments: JSON.stringify({ request: json }) };
  return { ...call, output: outputSeen(evidence, action), ...(!response.ok && { error: true }) };
}

/** Upstream adds up both counts, so a usage with only one is left out. */
function usageOf({ request }: RecordedAction): object | undefined {
  const { input_tokens, output_tokens } = readUsage(request.usage);
  if (input_tokens === null || output_tokens === null) return undefined;
  return { prompt_tokens: input_tokens, completion_tokens: output_tokens };
}

function policyIn(instructions: string): string {
  const open = "<policy>\n";
  return instructions.slice(instructions.indexOf(open) + open.length, instructions.lastIndexOf("\n</policy>"));
}

/** Works like `fromPlain`, but keeps the Python dicts that are already in the value. */
function asValue(plain: unknown): Value {
  if (plain instanceof Map) return plain;
  if (Array.isArray(plain)) return plain.map(asValue);
  if (typeof plain !== "object" || plain === null) return fromPlain(plain);
  return new Map(Object.entries(plain).map(([key, member]) => [key, asValue(member)]));
}
