import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import type { Strategy } from "./strategy.ts";

/** Uses the provider's native tool calls. A reply with no call is a message to the user. */
export const toolCalling: Strategy = {
  brief: (briefing) => briefing,

  read: ({ text, calls }) =>
    calls.length > 0 ? { moves: calls.map((call) => ({ call })), aside: text } : { moves: [{ say: text }] },

  write(move) {
    if ("say" in move) return [{ type: "text", text: move.say }];
    const { id, name } = move.call;
    return [{ type: "tool-call", toolCallId: id, toolName: name, input: parseJsonObject(move.call.arguments) }];
  },

  answer(move, value) {
    if ("say" in move) return { role: "user", content: value };
    const { id, name } = move.call;
    return {
      role: "tool",
      content: [{ type: "tool-result", toolCallId: id, toolName: name, output: { type: "text", value } }],
    };
  },
};
