import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createAzure } from "@ai-sdk/azure";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createMistral } from "@ai-sdk/mistral";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { type Environment, isProvider, keyOf, PROVIDER_VARIABLES, type ProviderName } from "./catalog.ts";
import {
  adjustmentsFor,
  apiRoot,
  type Connection,
  guarded,
  type Model,
  type ModelOptions,
  ModelSetupError,
  responsesOptions,
  splitId,
  unknownModelOptions,
} from "./connection.ts";
import { listPrice } from "./prices.ts";
import type { Api } from "./sampling.ts";

interface Provider {
  /** Providers' own SDKs take the URL without this, and the ai package takes it with. */
  urlSuffix?: string;
  /** The provider's name in genai-prices, where that is another. */
  priceId?: string;
  /** For a provider that speaks both of OpenAI's APIs, the one that is used unless another is asked for. */
  defaultApi?(connection: Connection): Api;
  connect(connection: Connection, name: string, context: { env: Environment; api?: Api }): Model["language"];
  options?: Model["providerOptions"];
}

const PROVIDERS: Record<ProviderName, Provider> = {
  openai: {
    // Only the Responses API carries reasoning from call to call, but few proxies speak it.
    defaultApi: ({ baseURL }) => (baseURL ? "chat" : "responses"),
    connect: (connection, name, { api = "chat" }) => createOpenAI(connection)[api](name),
    options: (sampling) => ({ openai: responsesOptions(sampling) }),
  },
  anthropic: {
    urlSuffix: "/v1",
    connect: (connection, name) => createAnthropic(connection)(name),
    // Each call repeats the conversation so far. The other providers cache it unasked.
    options: () => ({ anthropic: { cacheControl: { type: "ephemeral" } } }),
  },
  google: { urlSuffix: "/v1beta", connect: (connection, name) => createGoogleGenerativeAI(connection)(name) },
  mistral: { urlSuffix: "/v1", connect: (connection, name) => createMistral(connection)(name) },
  openrouter: {
    urlSuffix: "/v1",
    connect: (connection, name) => createOpenRouter(connection).chat(name),
    // Its package passes over the common setting.
    options: ({ reasoning }) => ({ openrouter: { ...(reasoning && { reasoning: { effort: reasoning } }) } }),
  },
  azure: {
    defaultApi: () => "responses",
    connect(connection, name, { env, api = "chat" }) {
      const resourceName = env.AZURE_RESOURCE_NAME;
      if (!connection.baseURL && !resourceName)
        throw new ModelSetupError("Set AZURE_OPENAI_ENDPOINT or AZURE_RESOURCE_NAME.");
      // The portal gives the endpoint with no path.
      const baseURL = connection.baseURL?.replace(/(?:\/openai)?(?:\/v1)?$/, "/openai/v1");
      return createAzure({ ...connection, baseURL, resourceName })[api](name);
    },
    // A deployment may have any name, so the package cannot tell that it takes an effort.
    options: (sampling) => ({ openai: unknownModelOptions(sampling) }),
  },
  bedrock: {
    priceId: "aws",
    connect({ apiKey, ...connection }, name, { env }) {
      const [region, accessKeyId] = [env.AWS_REGION || env.AWS_DEFAULT_REGION, env.AWS_ACCESS_KEY_ID];
      if (!region) throw new ModelSetupError("A model on Bedrock needs AWS_REGION.");
      if (env.AWS_BEARER_TOKEN_BEDROCK?.trim()) return createAmazonBedrock({ ...connection, region, apiKey })(name);
      if (!accessKeyId) throw new ModelSetupError("AWS_SECRET_ACCESS_KEY needs AWS_ACCESS_KEY_ID beside it.");
      const credentials = { accessKeyId, secretAccessKey: apiKey, sessionToken: env.AWS_SESSION_TOKEN };
      return createAmazonBedrock({ ...connection, region, ...credentials })(name);
    },
  },
};

/** `id` is PROVIDER/NAME. */
export function hostedModel(id: string, env: Environment, options: ModelOptions = {}): Model {
  const [provider, name] = splitId(id);
  if (!isProvider(provider) || !name) {
    throw new ModelSetupError(
      `Name a model as PROVIDER/NAME, where the provider is one of ${Object.keys(PROVIDERS).join(", ")}. Any other needs the base URL of an OpenAI-compatible server.`,
    );
  }
  const [known, variables] = [PROVIDERS[provider], PROVIDER_VARIABLES[provider]];
  const apiKey = keyOf(provider, env);
  if (!apiKey) throw new ModelSetupError(`${id} needs a key. Set ${variables.keys.join(" or ")}.`);
  if (options.api && !known.defaultApi)
    throw new ModelSetupError(`${provider} has one API only, so there is none to choose.`);

  const url = env[variables.url];
  const connection = {
    apiKey,
    baseURL: url ? apiRoot(url, variables.url, known.urlSuffix) : undefined,
    fetch: guarded(options.fetch),
  };
  const api = options.api ?? known.defaultApi?.(connection);
  return {
    provider,
    name,
    api,
    language: known.connect(connection, name, { env, api }),
    providerOptions: known.options,
    pricing: listPrice(name, { providerId: known.priceId ?? provider }),
    secrets: [
      apiKey,
      ...(provider === "bedrock" ? [env.AWS_ACCESS_KEY_ID, env.AWS_SESSION_TOKEN].flatMap((value) => value || []) : []),
    ],
    adjustments: adjustmentsFor(provider, connection.baseURL, api, name),
  };
}
