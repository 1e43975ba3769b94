import type { PastAction, RunView } from "../core/protocol/action.ts";
import { isJsonObject } from "../core/protocol/json.ts";
import { parseJsonObject } from "../core/protocol/parse-json.ts";
import type { Observation } from "../core/protocol/run.ts";

export interface ChatToolCall {
  id: string;
  type: "function";
  /** `arguments` is always the JSON text of an object. */
  function: { name: string; arguments: string };
}

/** A message in the shape of OpenAI's Chat Completions. */
export type ChatMessage =
  | { role: "system"; content: string }
  | { role: "user"; content: string }
  | { role: "assistant"; content: string | null; tool_calls?: ChatToolCall[] }
  | { role: "tool"; tool_call_id: string; content: string };

/**
 * Returns a run's conversation as its agent may see it, starting with the instructions as the system message. Providers
 * refuse a history with an empty message, an invalid tool name or broken arguments, so those are repaired.
 */
export function chatMessages({ briefing, first_observation, history }: RunView): ChatMessage[] {
  const messages: ChatMessage[] = [{ role: "system", content: briefing.instructions }];
  // If a customer spoke first, their message opens the conversation in place of the observation.
  if (history[0]?.actor !== "user") messages.push({ role: "user", content: openingText(first_observation) });

  let openCalls: ChatToolCall[] | undefined;
  for (const past of history) {
    const { actor, request, response } = past;
    const text = typeof request.content === "string" && request.content.trim() ? request.content : null;
    if (actor === "agent" && request.action !== "respond") {
      if (!openCalls || request.same_message !== true) {
        openCalls = [];
        messages.push({ role: "assistant", content: text, tool_calls: openCalls });
      }
      const call = callOf(past);
      openCalls.push(call);
      messages.push({ role: "tool", tool_call_id: call.id, content: resultText(past) });
      continue;
    }
    openCalls = undefined;
    if (actor === "agent") {
      messages.push({ role: "assistant", content: text ?? "(no reply)" });
      if (!response.ok) messages.push({ role: "user", content: resultText(past) });
    } else if (actor === "user" && request.action === "respond" && response.ok) {
      // The customer's own tool calls are in the history too, but the agent may see only their messages.
      messages.push({ role: "user", content: text ?? "(no message)" });
    }
  }
  return messages;
}

/** The first message of a run in which no customer speaks first. */
export function openingText(observation: Observation): string {
  return JSON.stringify({ observation: visiblePart(observation) });
}

/** What the agent reads after an action: the tool's exact output if there is one, or else the response as JSON. */
export function resultText({
  request,
  response,
  observation,
}: Pick<PastAction, "request" | "response" | "observation">): string {
  const { output } = response.ok ? response.result : response.failure.details;
  if (typeof output === "string") return output || "(no output)";
  if (response.ok) return JSON.stringify({ result: response.result, observation: visiblePart(observation) });

  const { code } = response.failure;
  // The lab's own message would name the `respond` action, which the model never wrote.
  const spokeToNobody = request.action === "respond" && code === "unknown_action";
  const message = spokeToNobody
    ? "There is no user to write to. Each reply must call a tool."
    : response.failure.message;
  return JSON.stringify({ error: { code, message }, observation: visiblePart(observation) });
}

function visiblePart({ schema_version, run_status, ...rest }: Observation): object {
  return rest;
}

function callOf({ action_sequence, request }: PastAction): ChatToolCall {
  const { action, content, reasoning, usage, same_message, cut_off, source_index, ...parameters } = request;
  const [name, given] = action === "call_tool" ? [request.name, request.arguments] : [action, parameters];
  const parsed = typeof given === "string" ? parseJsonObject(given) : given;
  return {
    // Mistral takes only ids of nine letters and digits.
    id: `c${String(action_sequence).padStart(8, "0")}`,
    type: "function",
    function: {
      name: typeof name === "string" && /^[\w-]{1,64}$/.test(name) ? name : "unknown",
      arguments: JSON.stringify(isJsonObject(parsed) ? parsed : {}),
    },
  };
}
