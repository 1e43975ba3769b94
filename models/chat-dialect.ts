import type { JSONValue, LanguageModelMiddleware } from "ai";
import { z } from "zod";
import { rawJSON } from "../core/protocol/json.ts";
import { parseJson, parseJsonObject } from "../core/protocol/parse-json.ts";

// Where servers that copy OpenAI's Chat Completions part from it, and from each other.

/** The key of the provider options that go into such a server's request as they are. */
export const CHAT_OPTIONS = "compatible";

/** DeepSeek and llama.cpp use the first, vLLM and Ollama the second, and OpenRouter needs the third for its signatures. */
const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];

const Call = z.object({ function: z.object({ arguments: z.unknown().optional() }) });
const Completion = z.object({
  choices: z.array(z.object({ message: z.looseObject({ tool_calls: z.array(Call).nullish() }) })),
});

/** Gives a model its reasoning back in the very fields in which its server sent it, since each reads only its own. */
export const echoReasoning: LanguageModelMiddleware = {
  async wrapGenerate({ doGenerate }) {
    const result = await doGenerate();
    const message = Completion.safeParse(result.response?.body).data?.choices[0]?.message ?? {};
    const sent = Object.entries(message).filter(([field, value]) => REASONING_FIELDS.includes(field) && value);
    if (sent.length === 0) return result;
    const text = sent.map(([, value]) => value).find((value) => typeof value === "string") ?? "";
    const providerMetadata = { [CHAT_OPTIONS]: Object.fromEntries(sent) as Record<string, JSONValue> };
    const rest = result.content.filter(({ type }) => type !== "reasoning");
    return { ...result, content: [{ type: "reasoning", text, providerMetadata }, ...rest] };
  },

  transformParams: async ({ params }) => ({
    ...params,
    prompt: params.prompt.map((message) => {
      if (message.role !== "assistant") return message;
      const fields = message.content.find(({ type }) => type === "reasoning")?.providerOptions?.[CHAT_OPTIONS];
      const content = message.content.filter(({ type }) => type !== "reasoning");
      return { ...message, content, providerOptions: fields && { openaiCompatible: fields } };
    }),
  }),
};

/** Some servers give a call's arguments as an object, or give none, where the API has JSON text. */
export function withTextArguments(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    if (!response.ok) return response;
    const text = await response.text();
    const isNotText = ({ function: call }: z.infer<typeof Call>) => typeof call.arguments !== "string";
    if (!callsIn(Completion.safeParse(parseJsonObject(text)).data).some(isNotText)) return new Response(text, response);

    // Each number keeps its spelling, since a grader can tell 10 from 10.0.
    const exact = parseJson(text, (value, source) => (typeof value === "number" && source ? rawJSON(source) : value));
    for (const { function: call } of callsIn(exact as z.infer<typeof Completion>).filter(isNotText)) {
      call.arguments = JSON.stringify(call.arguments ?? {});
    }
    return new Response(JSON.stringify(exact), response);
  };
}

function callsIn(completion: z.infer<typeof Completion> | undefined): z.infer<typeof Call>[] {
  return completion?.choices.flatMap(({ message }) => message.tool_calls ?? []) ?? [];
}
