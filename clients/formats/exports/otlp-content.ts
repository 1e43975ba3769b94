import type { Briefing } from "../../../core/protocol/run.ts";
import { type Call, type Message, parsedArguments } from "./messages.ts";

// The attributes that hold a conversation's text, which the GenAI conventions make opt-in. The structured ones are JSON
// text, since few back ends take a structured attribute on a span.

export function briefingContent({ instructions, tools }: Briefing): Record<string, string> {
  return {
    "gen_ai.system_instructions": JSON.stringify(textParts("text", instructions)),
    "gen_ai.tool.definitions": JSON.stringify(tools.map((tool) => ({ type: "function", ...tool }))),
  };
}

/** `since` is the agent's previous turn and those after it. A whole history on each span would grow quadratically. */
export function turnContent(turn: Message, since: Message[]): Record<string, string> {
  const parts = [
    ...textParts("reasoning", turn.reasoning),
    ...textParts("text", turn.text),
    ...turn.calls.map((call) => ({
      type: "tool_call",
      id: call.id,
      name: call.name,
      arguments: parsedArguments(call) ?? call.arguments,
    })),
  ];
  const ending = turn.calls.length > 0 ? "tool_call" : "stop";
  const finish_reason = turn.action?.request.cut_off === true ? "length" : ending;
  return {
    ...(turn.role === "assistant" && { "gen_ai.input.messages": JSON.stringify(since.flatMap(seenByAgent)) }),
    "gen_ai.output.messages": JSON.stringify([{ role: turn.role, parts, finish_reason }]),
  };
}

export function callContent({ arguments: written, output }: Call): Record<string, string | null> {
  return { "gen_ai.tool.call.arguments": written, "gen_ai.tool.call.result": output };
}

function seenByAgent({ role, text, calls, refusal }: Message): object[] {
  if (role !== "assistant") return calls.length > 0 || refusal ? [] : [{ role, parts: textParts("text", text) }];
  return calls.map(({ id, output }) => ({
    role: "tool",
    parts: [{ type: "tool_call_response", id, response: output }],
  }));
}

function textParts(type: "text" | "reasoning", content: string): object[] {
  return content ? [{ type, content }] : [];
}
