import {
  type AssistantModelMessage,
  generateText,
  jsonSchema,
  type LanguageModelUsage,
  type ModelMessage,
  wrapLanguageModel,
} from "ai";
import type { Action } from "../core/protocol/action.ts";
import { withoutKnown } from "../core/protocol/credentials.ts";
import type { Briefing } from "../core/protocol/run.ts";
import { ModelError } from "./error.ts";
import { explainFailure } from "./explain-failure.ts";
import type { Model } from "./providers.ts";
import { type RetryOptions, withRetries } from "./retry.ts";
import type { Sampling } from "./sampling.ts";

export interface Question extends Sampling {
  instructions?: string;
  messages: ModelMessage[];
  tools?: Briefing["tools"];
}

export interface ModelCall {
  id: string;
  name: string;
  /** The arguments are exactly as the provider gave them, whether or not they are valid JSON. */
  arguments: string;
}

export interface Reply {
  text: string;
  reasoning: string;
  calls: ModelCall[];
  /** The reply as it goes into the conversation's history, with the signatures that some providers expect back. */
  parts: Exclude<AssistantModelMessage["content"], string>;
  /** The server's error message, if it could not parse the model's tool call and so did not pass it on. */
  unparsed?: string;
  /** Whether the reply was cut off by the limit on output tokens. */
  cutOff: boolean;
  usage?: Action["usage"];
  /** The model that answered, which may be a dated version of the one asked for. */
  version?: string;
  /** Settings that the model does not take, and that were left out. */
  ignored: string[];
  /** How long the successful attempt took. Failed attempts and the waits between them are not counted. */
  elapsedMs: number;
}

/** Calls a model, and retries temporary failures. It throws a ModelError if the call fails for good. */
export function ask(model: Model, question: Question, retryOptions: RetryOptions): Promise<Reply> {
  return withRetries(retryOptions, async (signal) => {
    const beganMs = Date.now();
    const reply = await askOnce(model, question, signal).catch((error: unknown) => {
      const failure = explainFailure(error, model.secrets);
      if (failure.fault !== "malformed_call") throw failure;
      return { ...EMPTY_REPLY, unparsed: failure.message };
    });
    return { ...reply, elapsedMs: Date.now() - beganMs };
  });
}

const EMPTY_REPLY = { text: "", reasoning: "", calls: [], parts: [], cutOff: false, ignored: [] };

async function askOnce(
  model: Model,
  { tools, ...question }: Question,
  abortSignal: AbortSignal,
): Promise<Omit<Reply, "elapsedMs">> {
  // The ai package would otherwise print its warnings to standard output at every call.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  // The ai package parses a call's arguments, which loses broken JSON and the difference between 10 and 10.0, so this
  // middleware captures the raw text first.
  let calls: ModelCall[] = [];
  const watched = wrapLanguageModel({
    model: model.language,
    middleware: {
      async wrapGenerate({ doGenerate }) {
        const raw = await doGenerate();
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
    providerOptions: model.providerOptions,
    maxRetries: 0,
    abortSignal,
  });
  const unparsed = step.rawFinishReason === "MALFORMED_FUNCTION_CALL";
  if (!unparsed && (step.finishReason === "error" || ["error", "abort"].includes(step.rawFinishReason ?? ""))) {
    throw new ModelError("busy", "The provider failed in mid-reply.");
  }
  const content = responseMessages.find((message) => message.role === "assistant")?.content;
  return {
    text: withoutKnown(step.text, model.secrets),
    reasoning: withoutKnown(step.reasoningText ?? "", model.secrets),
    calls: calls.map((call) => ({ ...call, arguments: withoutKnown(call.arguments, model.secrets) })),
    parts: Array.isArray(content) ? content : [],
    cutOff: step.finishReason === "length",
    usage: usageOf(model, step.usage),
    version: step.response.modelId,
    ignored: (step.warnings ?? []).flatMap((warning) => (warning.type === "unsupported" ? warning.feature : [])),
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
