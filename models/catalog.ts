export type Environment = Record<string, string | undefined>;

export const COMPATIBLE = "openai-compatible";
export const COMPATIBLE_KEY_VARIABLE = "TAVERNBENCH_MODEL_API_KEY";

/** Each provider's environment variables. They are kept out of providers.ts, whose imports are slow to load. */
export const PROVIDER_VARIABLES = {
  openai: { keys: ["OPENAI_API_KEY"], url: "OPENAI_BASE_URL" },
  anthropic: { keys: ["ANTHROPIC_API_KEY"], url: "ANTHROPIC_BASE_URL" },
  google: { keys: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"], url: "GOOGLE_GEMINI_BASE_URL" },
  mistral: { keys: ["MISTRAL_API_KEY"], url: "MISTRAL_BASE_URL" },
};
export type ProviderName = keyof typeof PROVIDER_VARIABLES;

export function isProvider(name: string): name is ProviderName {
  return Object.hasOwn(PROVIDER_VARIABLES, name);
}

export function keyOf(provider: ProviderName, env: Environment): string | undefined {
  return PROVIDER_VARIABLES[provider].keys.map((variable) => env[variable]?.trim()).find(Boolean);
}
