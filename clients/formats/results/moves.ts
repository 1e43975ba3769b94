import { z } from "zod";
import { rawMembers } from "../../../core/protocol/json-members.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import { sendable } from "../../../core/protocol/sendable.ts";
import type { Action } from "../../../sdk/wire.ts";

const API_OUTPUT = "API output: ";

const Content = z
  .union([z.string(), z.array(z.object({ text: z.string().default("") }))])
  .nullish()
  .transform((content) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? "")));

export const Message = z.object({
  role: z.string(),
  content: Content,
  tool_calls: z
    .array(z.object({ function: z.object({ name: z.string(), arguments: z.string().nullish() }) }))
    .nullish(),
});
type Message = z.infer<typeof Message>;

/** An action to replay, with the tool's output as the file has it. */
export interface RecordedMove {
  action: Action;
  recorded?: string;
}

/** Extracts the actions from a conversation that any of τ-bench's agent strategies recorded. */
export function movesOf(traj: Message[]): RecordedMove[] {
  const usesTextActions = !traj.some(({ tool_calls }) => tool_calls?.length) && traj.some(isTextAction);
  return traj.flatMap((message, index): RecordedMove[] => {
    const source_index = index;
    const { role, content, tool_calls } = message;
    const next = traj[index + 1];
    if (role === "user") {
      const isOutput = usesTextActions && content.startsWith(API_OUTPUT);
      return isOutput
        ? []
        : [{ action: { action: "respond", actor: "user", content: sendable(content), source_index } }];
    }
    if (role !== "assistant") return [];
    if (usesTextActions) return [textMove(content, next?.content, source_index)];
    if (!tool_calls?.length) return [{ action: { action: "respond", content: sendable(content), source_index } }];

    // τ-bench runs only a message's first call. A harness that ran more has a result for each.
    const after = traj.slice(index + 1, index + 1 + tool_calls.length);
    const results = after.filter((_, position) => after.slice(0, position + 1).every((later) => later.role === "tool"));
    return tool_calls.slice(0, Math.max(1, results.length)).map(({ function: call }, position) => ({
      action: {
        ...callOrRespond(call.name, call.arguments ?? "{}"),
        ...(position > 0 ? { same_message: true } : content && { content: sendable(content) }),
        source_index,
      },
      recorded: results[position]?.content,
    }));
  });
}

function isTextAction({ role, content }: Message): boolean {
  return role === "user"
    ? content.startsWith(API_OUTPUT)
    : role === "assistant" && /Action:\s*\{|^\s*\{\s*"name"/.test(content);
}

/**
 * Parses an `act` or `react` reply as τ-bench does: JSON after the last "Action:" is an action, and anything else is a
 * message to the user.
 */
function textMove(content: string, answer: string | undefined, source_index: number): RecordedMove {
  const marker = content.lastIndexOf("Action:");
  const text = content.slice(marker < 0 ? 0 : marker + "Action:".length).trim();
  const name = parseJsonObject(text)?.name;
  const action =
    typeof name === "string"
      ? callOrRespond(name, rawMembers(text).get("arguments") ?? "{}")
      : { action: "respond", content: sendable(text) };
  const reasoning = sendable(content.slice(0, Math.max(marker, 0)).trim()) || undefined;
  const recorded =
    action.action === "call_tool" && answer?.startsWith(API_OUTPUT) ? answer.slice(API_OUTPUT.length) : undefined;
  return { action: { ...action, reasoning, source_index }, recorded };
}

function callOrRespond(name: string, json: string): Action {
  const content = name === "respond" ? parseJsonObject(json)?.content : undefined;
  return typeof content === "string"
    ? { action: "respond", content: sendable(content) }
    : { action: "call_tool", name, arguments: sendable(json) };
}
