import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createMistral } from "@ai-sdk/mistral";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { JSONValue, wrapLanguageModel } from "ai";
import { z } from "zod";
import { findCredential } from "../core/protocol/credentials.ts";
import {
  COMPATIBLE,
  COMPATIBLE_KEY_VARIABLE,
  type Environment,
  isProvider,
  keyOf,
  PROVIDER_VARIABLES,
  type ProviderName,
} from "./catalog.ts";
import { listPrice, type Pricing } from "./prices.ts";

type Connection = { apiKey?: string; baseURL?: string; fetch: typeof fetch };

export interface Model {
  provider: string;
  /** The model's name as its server knows it. */
  name: string;
  language: Parameters<typeof wrapLanguageModel>[0]["model"];
  providerOptions?: Record<string, Record<string, JSONValue>>;
  /** This is null when the model's price is unknown. */
  pricing: Pricing | null;
  /** The keys to mask in this model's replies and error messages. */
  secrets: string[];
}

/** The model is named or set up wrongly. Nothing was sent. */
export class ModelSetupError extends Error {}

interface Provider {
  /** The version path that the ai package needs on a base URL, and that the provider's own SDK leaves off. */
  urlSuffix?: string;
  connect(connection: Connection, name: string): Model["language"];
  options?: Model["providerOptions"];
}

const PROVIDERS: Record<ProviderName, Provider> = {
  openai: {
    // Only the Responses API carries reasoning from call to call, but few proxies speak it.
    connect: (connection, name) => createOpenAI(connection)[connection.baseURL ? "chat" : "responses"](name),
    options: { openai: { store: false } },
  },
  anthropic: {
    urlSuffix: "/v1",
    connect: (connection, name) => createAnthropic(connection)(name),
    // Each call repeats the conversation so far. The other providers cache it unasked.
    options: { anthropic: { cacheControl: { type: "ephemeral" } } },
  },
  google: {
    urlSuffix: "/v1beta",
    connect: (connection, name) => createGoogleGenerativeAI(connection)(name),
  },
  mistral: {
    urlSuffix: "/v1",
    connect: (connection, name) => createMistral(connection)(name),
  },
};

/** Opens a model at one of the known providers. `id` has the form PROVIDER/NAME. */
export function hostedModel(id: string, env: Environment, send: typeof fetch = fetch): Model {
  const [provider, name] = splitId(id);
  if (!isProvider(provider) || !name) {
    throw new ModelSetupError(
      `Name a model as PROVIDER/NAME, where the provider is one of ${Object.keys(PROVIDERS).join(", ")}. Any other needs the base URL of an OpenAI-compatible server.`,
    );
  }
  const [known, variables] = [PROVIDERS[provider], PROVIDER_VARIABLES[provider]];
  const apiKey = keyOf(provider, env);
  if (!apiKey) throw new ModelSetupError(`${id} needs a key. Set ${variables.keys.join(" or ")}.`);

  const url = env[variables.url];
  const baseURL = url ? apiRoot(url, variables.url, known.urlSuffix) : undefined;
  const language = known.connect({ apiKey, baseURL, fetch: withoutRedirects(send) }, name);
  const pricing = listPrice(name, { providerId: provider });
  return { provider, name, language, providerOptions: known.options, pricing, secrets: [apiKey] };
}

/**
 * Opens a model on an OpenAI-compatible server. Such a server may be anyone's, so it is never sent a provider's key,
 * only the one in TAVERNBENCH_MODEL_API_KEY.
 */
export async function compatibleModel(id: string, baseUrl: string, env: Environment): Promise<Model> {
  const connection = {
    apiKey: env[COMPATIBLE_KEY_VARIABLE]?.trim() || undefined,
    baseURL: apiRoot(baseUrl, "The base URL", URL.parse(baseUrl)?.pathname === "/" ? "/v1" : ""),
    fetch: withoutRedirects(fetch),
  };
  const name = await servedName(id, connection);
  const [prefix] = splitId(id);
  const behindProxy = name !== id && isProvider(prefix);
  return {
    provider: COMPATIBLE,
    name,
    language: createOpenAICompatible({ ...connection, name: "compatible" })(name),
    pricing: listPrice(name, behindProxy ? { providerId: prefix } : { providerApiUrl: connection.baseURL }),
    secrets: connection.apiKey ? [connection.apiKey] : [],
  };
}

const SERVER_PREFIXES = [...Object.keys(PROVIDERS), COMPATIBLE, "local", "ollama", "vllm", "llamacpp", "anyscale"];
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

function splitId(id: string): [provider: string, name: string] {
  const [provider = "", ...name] = id.split("/");
  return [provider.toLowerCase(), name.join("/")];
}

// Errors never quote the URL, since it may hold a key.
function apiRoot(text: string, what: string, suffix = ""): string {
  const url = URL.parse(text);
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new ModelSetupError(`${what} must be an http or https URL, such as http://localhost:11434/v1.`);
  }
  if (url.username || url.password || url.search || findCredential(text)) {
    throw new ModelSetupError(`${what} must hold no key, password or query. A key goes in an environment variable.`);
  }
  const root = url.origin + url.pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, "");
  return root.endsWith(suffix) ? root : root + suffix;
}

/** fetch would hand an x-api-key header on to wherever a redirect points. */
function withoutRedirects(send: typeof fetch): typeof fetch {
  return (url, init) => send(url, { ...init, redirect: "manual" });
}
