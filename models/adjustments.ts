import { APICallError } from "ai";
import { isContextOverflow } from "../core/protocol/context-overflow.ts";
import { COMPATIBLE } from "../core/protocol/run.ts";
import type { Model } from "./connection.ts";
import type { Question } from "./question.ts";

/** A change to a request that a server has refused. */
export type Adjustment =
  | "no_reasoning_history"
  | "no_temperature"
  /** The cap goes under OpenAI's newer name for it. */
  | "max_completion_tokens"
  /** The cap is more than the model can write. */
  | "no_output_cap"
  /** The cap and the conversation together are more than the context. This holds for one call only. */
  | "no_room_for_cap";

const REASONING = /reasoning_(?:content|details)|['"`.]reasoning\b(?!\.)/;
const CAP = /max_?(?:completion_?|output_?|new_?)?tokens/i;
const TOO_LARGE = /too large|less than|at most|exceed|range|maximum|greater|[<>]/i;

/** What to try next, if the server has refused something that the call can do without. */
export function findAdjustment(error: unknown, model: Model, sent: Question): Adjustment | undefined {
  if (!APICallError.isInstance(error) || ![400, 413, 422].includes(error.statusCode ?? 0)) return undefined;
  const said = error.responseBody ?? "";
  const hasCap = sent.maxOutputTokens !== undefined;
  // Such a server would refuse a conversation that fits, so the cap must go before the agent can be blamed.
  if (isContextOverflow(said)) return hasCap ? "no_room_for_cap" : undefined;

  const isChat = model.provider === COMPATIBLE && model.api === "chat";
  if (isChat && REASONING.test(said) && sent.messages.some(hasReasoning)) return "no_reasoning_history";
  if (hasCap && CAP.test(said)) {
    const mayRename = isChat && Object(error.requestBodyValues).max_tokens !== undefined && !TOO_LARGE.test(said);
    return mayRename ? "max_completion_tokens" : "no_output_cap";
  }
  return sent.temperature !== undefined && /temperature/i.test(said) ? "no_temperature" : undefined;
}

/** The question as it is asked of a server that needs these. Only the name of the cap is left to the caller. */
export function adjusted(question: Question, adjustments: ReadonlySet<Adjustment>): Question {
  const withoutReasoning = (message: Question["messages"][number]) =>
    message.role === "assistant" && Array.isArray(message.content)
      ? { ...message, content: message.content.filter(({ type }) => type !== "reasoning") }
      : message;
  return {
    ...question,
    ...(adjustments.has("no_temperature") && { temperature: undefined }),
    ...((adjustments.has("no_output_cap") || adjustments.has("no_room_for_cap")) && { maxOutputTokens: undefined }),
    ...(adjustments.has("no_reasoning_history") && { messages: question.messages.map(withoutReasoning) }),
  };
}

function hasReasoning({ content }: Question["messages"][number]): boolean {
  return Array.isArray(content) && content.some(({ type }) => type === "reasoning");
}
