import { generateText, jsonSchema, type LanguageModelUsage, wrapLanguageModel } from "ai";
import type { Action } from "../core/protocol/action.ts";
import { withoutKnown } from "../core/protocol/credentials.ts";
import type { Briefing } from "../core/protocol/run.ts";
import { splitThought } from "../core/protocol/thoughts.ts";
import { adjusted, findAdjustment } from "./adjustments.ts";
import { CHAT_OPTIONS } from "./chat-dialect.ts";
import type { Model } from "./connection.ts";
import { ModelError } from "./error.ts";
import { explainFailure } from "./explain-failure.ts";
import type { ModelCall, Question, Reply } from "./question.ts";
import { type RetryOptions, withRetries } from "./retry.ts";
import { sentSettings } from "./sent-settings.ts";

/** Calls a model, and retries temporary failures. It throws a ModelError if the call fails for good. */
export function ask(model: Model, question: Question, retryOptions: RetryOptions): Promise<Reply> {
  return withRetries(retryOptions, async (signal) => {
    const beganMs = Date.now();
    const reply = await askAdjusting(model, question, signal).catch((error: unknown) => {
      const failure = explainFailure(error, model.secrets);
      if (failure.fault !== "malformed_call") throw failure;
      return { ...EMPTY_REPLY, sent: { ...question, remarks: [] }, unparsed: failure.message };
    });
    return { ...reply, elapsedMs: Date.now() - beganMs };
  });
}

const EMPTY_REPLY = { text: "", reasoning: "", calls: [], parts: [], cutOff: false };

/** Asks again at once without what a server refuses. What then works is remembered, so that it is refused only once. */
async function askAdjusting(model: Model, question: Question, signal: AbortSignal): Promise<Omit<Reply, "elapsedMs">> {
  const trying = new Set(model.adjustments);
  for (;;) {
    const sent = adjusted(question, trying);
    try {
      const reply = await askOnce(model, sent, trying.has("max_completion_tokens"), signal);
      for (const adjustment of trying) if (adjustment !== "no_room_for_cap") model.adjustments.add(adjustment);
      return reply;
    } catch (error) {
      const next = findAdjustment(error, model, sent);
      if (!next || trying.has(next)) throw error;
      trying.add(next);
    }
  }
}

async function askOnce(
  model: Model,
  asked: Question,
  renamesCap: boolean,
  abortSignal: AbortSignal,
): Promise<Omit<Reply, "elapsedMs">> {
  const { tools, reasoningSummary: _summary, maxOutputTokens, ...question } = asked;
  // The ai package would otherwise print its warnings to standard output at every call.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  // The ai package parses a call's arguments, which loses broken JSON and the difference between 10 and 10.0, so this
  // middleware captures the raw text first.
  let calls: ModelCall[] = [];
  let body: unknown;
  const watched = wrapLanguageModel({
    model: model.language,
    middleware: {
      async wrapGenerate({ doGenerate }) {
        const raw = await doGenerate();
        body = raw.request?.body;
        calls = raw.content
          .filter((part) => part.type === "tool-call")
          .map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, arguments: input }));
        return raw;
      },
    },
  });

  const { finalStep: step, responseMessages } = await generateText({
    ...question,
    model: watched,
    tools: tools && toolSet(tools),
    ...(renamesCap
      ? { providerOptions: { [CHAT_OPTIONS]: { max_completion_tokens: maxOutputTokens } } }
      : { maxOutputTokens, providerOptions: model.providerOptions?.(asked) }),
    maxRetries: 0,
    abortSignal,
  });
  const unparsed = step.rawFinishReason === "MALFORMED_FUNCTION_CALL";
  if (!unparsed && (step.finishReason === "error" || ["error", "abort"].includes(step.rawFinishReason ?? ""))) {
    throw new ModelError("busy", "The provider failed in mid-reply.");
  }
  if (step.rawFinishReason === "model_context_window_exceeded") {
    throw new ModelError("context_overflow", "The reply stopped at the end of the model's context.");
  }
  const content = responseMessages.find((message) => message.role === "assistant")?.content;
  const { speech, thought } = splitThought(step.text);
  return {
    text: withoutKnown(speech, model.secrets),
    reasoning: withoutKnown([step.reasoningText, thought].filter(Boolean).join("\n\n"), model.secrets),
    calls: calls.map((call) => ({ ...call, arguments: withoutKnown(call.arguments, model.secrets) })),
    parts: Array.isArray(content) ? content : [],
    cutOff: step.finishReason === "length",
    usage: usageOf(model, step.usage),
    version: step.response.modelId,
    sent: sentSettings(body, asked, step.warnings ?? []),
    ...(unparsed && { unparsed: "The provider reported MALFORMED_FUNCTION_CALL." }),
  };
}

function toolSet(tools: Briefing["tools"]): Parameters<typeof generateText>[0]["tools"] {
  return Object.fromEntries(
    tools.map(({ name, description, parameters }) => [name, { description, inputSchema: jsonSchema(parameters) }]),
  );
}

function usageOf({ pricing }: Model, usage: LanguageModelUsage): Action["usage"] {
  const { inputTokens: input_tokens, outputTokens: output_tokens, inputTokenDetails } = usage;
  if (input_tokens === undefined || output_tokens === undefined) return undefined;
  const cost = pricing?.({
    input_tokens,
    output_tokens,
    cache_read_tokens: inputTokenDetails.cacheReadTokens ?? 0,
    cache_write_tokens: inputTokenDetails.cacheWriteTokens ?? 0,
  });
  return { input_tokens, output_tokens, cost_microusd: cost ?? undefined };
}
