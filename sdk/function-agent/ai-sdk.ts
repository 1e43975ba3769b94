import type { JsonObject } from "../../core/protocol/json.ts";
import type { ChatMessage } from "../chat.ts";
import { addCounts, type Counts, readCounts } from "./replies.ts";
import type { AgentTool } from "./turns.ts";

type Call = { toolCallId: string; toolName: string };
type AssistantPart = { type: "text"; text: string } | ({ type: "tool-call"; input: unknown } & Call);
type ModelMessage =
  | { role: "user"; content: string }
  | { role: "assistant"; content: AssistantPart[] }
  | { role: "tool"; content: ({ type: "tool-result"; output: { type: "text"; value: string } } & Call)[] };

/**
 * Returns options for the AI SDK's `generateText`. It takes that package's `jsonSchema`, so that the caller's own
 * version of it is the one in use.
 */
export function forAiSdk<Schema>(messages: ChatMessage[], tools: AgentTool[], jsonSchema: (schema: object) => Schema) {
  let used: Counts = {};
  const asTool = (tool: AgentTool) => ({
    description: tool.description,
    inputSchema: jsonSchema(tool.parameters),
    execute: (input: unknown) => tool(input as JsonObject, used),
  });
  return {
    instructions: messages.flatMap(({ role, content }) => (role === "system" ? content : [])).join("\n\n"),
    messages: modelMessages(messages),
    tools: Object.fromEntries(tools.map((tool) => [tool.name, asTool(tool)])),
    onLanguageModelCallEnd(event: { usage: unknown }): void {
      used = addCounts(used, readCounts(event));
    },
  };
}

function modelMessages(messages: ChatMessage[]): ModelMessage[] {
  const toolNames = new Map<string, string>();
  return messages.flatMap((message): ModelMessage[] => {
    if (message.role === "system") return [];
    if (message.role === "user") return [message];
    if (message.role === "tool") {
      const { tool_call_id: toolCallId, content: value } = message;
      const toolName = toolNames.get(toolCallId) ?? "unknown";
      return [
        { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value } }] },
      ];
    }
    const content: AssistantPart[] = message.content ? [{ type: "text", text: message.content }] : [];
    for (const { id, function: call } of message.tool_calls ?? []) {
      toolNames.set(id, call.name);
      content.push({ type: "tool-call", toolCallId: id, toolName: call.name, input: JSON.parse(call.arguments) });
    }
    return [{ role: "assistant", content }];
  });
}
