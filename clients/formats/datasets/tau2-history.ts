import { z } from "zod";
import type { EarlierMessage } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import { ExactArguments } from "./tasks.ts";

/** An entry of a τ²-bench task's `message_history`, after `withExactArguments`. */
export const HistoryMessage = z.object({
  role: z.enum(["assistant", "user", "tool"]),
  content: z.string().nullish(),
  tool_calls: z.array(z.object({ name: z.string(), arguments: ExactArguments.default("{}") })).nullish(),
  error: z.boolean().nullish(),
});

/** Joins each call to its result. They pair by position, since ids repeat in real files. */
export function readHistory(messages: z.infer<typeof HistoryMessage>[], place: string): EarlierMessage[] {
  const refuse = (index: number, why: string): never => {
    throw new FileError(`Cannot read ${place}: "message_history[${index}]" ${why}.`);
  };
  const history: EarlierMessage[] = [];
  let resultsEnd = 0;
  for (const [index, { role, content, tool_calls }] of messages.entries()) {
    if (index < resultsEnd) continue;
    if (role === "tool") refuse(index, "is a tool's result that follows no call. Remove it, or add the call before it");
    const calls = (tool_calls ?? []).map((call, position) => {
      const result = messages[index + 1 + position];
      if (result?.role !== "tool")
        return refuse(index, 'has a call with no result. Follow it with one message of the role "tool" for each call');
      return { ...call, output: result.content ?? "", ...(result.error && { error: true as const }) };
    });
    if (calls.length === 0 && !content?.trim()) refuse(index, "has neither text nor a call. Remove it");
    history.push({
      actor: role === "user" ? "user" : "agent",
      ...(content && { content }),
      ...(calls.length > 0 && { calls }),
    });
    resultsEnd = index + 1 + calls.length;
  }
  return history;
}
