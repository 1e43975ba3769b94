import { type Context, contextOf, ENVELOPE } from "../../../core/episode/turns.ts";
import { recordedOutputOf } from "../../../core/protocol/action.ts";
import { jsonDepth, rawJSON } from "../../../core/protocol/json.ts";
import { rawMembers } from "../../../core/protocol/json-members.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { parseJson, parseJsonObject } from "../../../core/protocol/parse-json.ts";
import type { Usage } from "../../../core/protocol/report.ts";
import type { Run } from "../../../core/protocol/run.ts";
import { splitThought } from "../../../core/protocol/thoughts.ts";
import { actionsOf, entriesOf, type RecordedAction } from "../../../core/protocol/trace.ts";
import { NO_USAGE, readUsage, totalUsage } from "../../../core/protocol/usage.ts";
import { LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { resultText } from "../../../sdk/chat.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";

/** One message of a run, with the calls that it made. */
export interface Message {
  /** `tool` is for a result in a log that answers no call. */
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  /** What the player only thought, which is never part of `text`. */
  reasoning: string;
  calls: Call[];
  usage: Usage;
  /** The first of its actions. What the lab or a log's system said has none. */
  action?: RecordedAction;
  /** Present if the lab refused the message, which then reached nobody. */
  refusal?: { code: string; message: string };
}

export interface Call {
  id: string;
  name: string;
  /** The text that the player wrote, which may not be JSON. */
  arguments: string;
  /** Null where a log has no result for the call. */
  output: string | null;
  error?: string;
  action: RecordedAction;
}

/**
 * Reads an ended run as a conversation. `chatMessages` repairs a history so that a provider accepts it, whereas this
 * keeps every mistake, the reasoning and the customer's own calls.
 */
export function messagesOf(evidence: EvidenceExport): Message[] {
  const messages = openingOf(evidence);
  for (const action of actionsOf(evidence.trace).filter(({ actor }) => actor !== "judge")) {
    const context = evidence.run.scenario.id === LOG_SCENARIO ? contextOf(evidence.run, action.request) : undefined;
    messages.push(...asMessages(context?.before));
    const [last, next] = [messages.at(-1), messageOf(evidence.run, action)];
    if (
      last?.role === next.role &&
      last.calls.length > 0 &&
      next.calls.length > 0 &&
      action.request.same_message === true
    ) {
      last.text = joined(last.text, next.text);
      last.reasoning = joined(last.reasoning, next.reasoning);
      last.usage = totalUsage([last.usage, next.usage]);
      last.calls.push(...next.calls);
    } else messages.push(next);
    messages.push(...asMessages(context?.after));
  }
  return messages;
}

/** A call's arguments as an object, or null if they are not one. Its numbers are written out again digit for digit. */
export function parsedArguments({ arguments: written }: Call): unknown {
  if (jsonDepth(written) > LIMITS.jsonDepth || !parseJsonObject(written)) return null;
  return parseJson(written, (value, source) => {
    if (typeof value === "number" && source) return rawJSON(source);
    return typeof value === "string" ? value.toWellFormed() : value;
  });
}

function openingOf({ run, trace }: EvidenceExport): Message[] {
  const start = entriesOf(trace, "episode_started")[0]?.payload;
  if (!start) return [];
  const { schema_version, run_status, ...observation } = start.observation;
  const playsAlone = !run.deterministic_inputs.user && run.scenario.id !== LOG_SCENARIO;
  return [
    ...(start.briefing.instructions ? [plainMessage("system", start.briefing.instructions)] : []),
    ...(playsAlone ? [plainMessage("user", JSON.stringify({ observation }))] : []),
  ];
}

function asMessages(side: Context["before"] = []): Message[] {
  return side.map(({ role, content }) => plainMessage(role, content));
}

function plainMessage(role: Message["role"], text: string): Message {
  return { role, text, reasoning: "", calls: [], usage: NO_USAGE };
}

function messageOf(run: Run, action: RecordedAction): Message {
  const { actor, request, response } = action;
  const { speech, thought } = splitThought(textOf(request.content));
  const isMessage = request.action === "respond";
  return {
    role: actor === "user" ? "user" : "assistant",
    text: speech,
    reasoning: joined(textOf(request.reasoning), thought),
    calls: isMessage ? [] : [callOf(run, action)],
    usage: readUsage(request.usage),
    action,
    ...(isMessage && !response.ok && { refusal: { code: response.failure.code, message: response.failure.message } }),
  };
}

function callOf(run: Run, action: RecordedAction): Call {
  const { action_sequence, request, response, after_observation: observation } = action;
  const { output } = response.ok ? response.result : response.failure.details;
  const inPlaceOfOutput = () =>
    run.scenario.id === LOG_SCENARIO ? null : resultText({ request, response, observation });
  return {
    id: `call_${action_sequence}`,
    name: textOf(request.action === "call_tool" ? request.name : request.action) || "(no name)",
    arguments: argumentsOf(action),
    output: recordedOutputOf(run, request) ?? (typeof output === "string" ? output : inPlaceOfOutput()),
    ...(!response.ok && { error: response.failure.code }),
    action,
  };
}

function argumentsOf({ request, request_json }: RecordedAction): string {
  if (request.action !== "call_tool")
    return JSON.stringify(Object.fromEntries(Object.entries(request).filter(([name]) => !ENVELOPE.has(name))));
  return typeof request.arguments === "string"
    ? request.arguments
    : (rawMembers(request_json).get("arguments") ?? "{}");
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function joined(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
