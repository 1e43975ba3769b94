export type Environment = Record<string, string | undefined>;

export const COMPATIBLE_KEY_VARIABLE = "TAVERNBENCH_MODEL_API_KEY";

/** Each provider's environment variables. They are kept out of providers.ts, whose imports are slow to load. */
export const PROVIDER_VARIABLES = {
  openai: { keys: ["OPENAI_API_KEY"], url: "OPENAI_BASE_URL", others: [] },
  anthropic: { keys: ["ANTHROPIC_API_KEY"], url: "ANTHROPIC_BASE_URL", others: [] },
  google: {
    keys: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
    url: "GOOGLE_GEMINI_BASE_URL",
    others: [],
  },
  mistral: { keys: ["MISTRAL_API_KEY"], url: "MISTRAL_BASE_URL", others: [] },
  openrouter: { keys: ["OPENROUTER_API_KEY"], url: "OPENROUTER_BASE_URL", others: [] },
  azure: {
    keys: ["AZURE_API_KEY", "AZURE_OPENAI_API_KEY"],
    url: "AZURE_OPENAI_ENDPOINT",
    others: ["AZURE_RESOURCE_NAME"],
  },
  bedrock: {
    keys: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
    url: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    others: ["AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN"],
  },
};
export type ProviderName = keyof typeof PROVIDER_VARIABLES;

export function isProvider(name: string): name is ProviderName {
  return Object.hasOwn(PROVIDER_VARIABLES, name);
}

export function keyOf(provider: ProviderName, env: Environment): string | undefined {
  return PROVIDER_VARIABLES[provider].keys.map((variable) => env[variable]?.trim()).find(Boolean);
}
