import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { wrapLanguageModel } from "ai";
import { z } from "zod";
import { COMPATIBLE } from "../core/protocol/run.ts";
import { COMPATIBLE_KEY_VARIABLE, type Environment, isProvider, PROVIDER_VARIABLES } from "./catalog.ts";
import { CHAT_OPTIONS, echoReasoning, withTextArguments } from "./chat-dialect.ts";
import {
  adjustmentsFor,
  apiRoot,
  type Connection,
  guarded,
  type Model,
  type ModelOptions,
  splitId,
  unknownModelOptions,
} from "./connection.ts";
import { listPrice } from "./prices.ts";

/** A provider's key is never sent to such a server, which may be anyone's. It has a variable of its own. */
export async function compatibleModel(
  id: string,
  baseUrl: string,
  env: Environment,
  { api = "chat" }: ModelOptions = {},
): Promise<Model> {
  const connection = {
    apiKey: env[COMPATIBLE_KEY_VARIABLE]?.trim() || undefined,
    baseURL: apiRoot(baseUrl, "The base URL", URL.parse(baseUrl)?.pathname === "/" ? "/v1" : ""),
    fetch: guarded(),
  };
  const name = await servedName(id, connection);
  const [prefix] = splitId(id);
  const behindProxy = name !== id && isProvider(prefix);
  return {
    provider: COMPATIBLE,
    name,
    api,
    ...(api === "chat" ? overChat(connection, name) : overResponses(connection, name)),
    pricing: listPrice(name, behindProxy ? { providerId: prefix } : { providerApiUrl: connection.baseURL }),
    secrets: connection.apiKey ? [connection.apiKey] : [],
    adjustments: adjustmentsFor(connection.baseURL, api, name),
  };
}

function overChat(connection: Connection & { baseURL: string }, name: string): Pick<Model, "language"> {
  const provider = createOpenAICompatible({
    ...connection,
    name: CHAT_OPTIONS,
    fetch: withTextArguments(connection.fetch),
  });
  return { language: wrapLanguageModel({ model: provider(name), middleware: echoReasoning }) };
}

function overResponses(connection: Connection, name: string): Pick<Model, "language" | "providerOptions"> {
  return {
    // With no key of its own, the package would send OPENAI_API_KEY.
    language: createOpenAI({ ...connection, apiKey: connection.apiKey ?? "none" }).responses(name),
    providerOptions: (sampling) => ({ openai: unknownModelOptions(sampling) }),
  };
}

const SERVER_PREFIXES = [
  ...Object.keys(PROVIDER_VARIABLES),
  COMPATIBLE,
  "local",
  "ollama",
  "vllm",
  "llamacpp",
  "anyscale",
];

const ModelList = z.object({ data: z.array(z.object({ id: z.string() })) });

const LIST_TIMEOUT_MS = 5000;

/**
 * Decides whether to strip an id's prefix, by asking the server for its models. In openai/gpt-4o the prefix names a
 * provider, but in openai/gpt-oss-20b it is part of the name.
 */
async function servedName(id: string, { baseURL, apiKey, fetch }: Connection): Promise<string> {
  const [prefix, rest] = splitId(id);
  if (!rest) return id;
  const listed = await fetch(`${baseURL}/models`, {
    headers: apiKey ? { Authorization: `Bearer ${apiKey}` } : {},
    signal: AbortSignal.timeout(LIST_TIMEOUT_MS),
  })
    .then(async (response) => ModelList.parse(await response.json()).data.map((model) => model.id))
    .catch((): string[] => []);
  return !listed.includes(id) && (listed.includes(rest) || SERVER_PREFIXES.includes(prefix)) ? rest : id;
}
