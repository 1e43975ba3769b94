import { type Environment, keyOf, PROVIDER_VARIABLES, type ProviderName } from "./catalog.ts";

/** The operator sets these, as well as provider keys. With none set, no model is offered and nothing is spent. */
export interface OfferSettings {
  /** The models that may play the user, separated by commas. A trailing * matches any name with that prefix. */
  USER_MODELS?: string;
  /** If this is set, every user model is called on this OpenAI-compatible server. */
  USER_BASE_URL?: string;
  /** The model that judges natural-language assertions. Without it, a run whose reward rests on one is unscored. */
  JUDGE_MODEL?: string;
  /** An OpenAI-compatible server that serves the judge. */
  JUDGE_BASE_URL?: string;
  /** Each account's monthly token allowance, which the simulated user and the judge share. */
  USER_TOKENS_PER_MONTH?: string | number;
  /** A hard cap. Without it, a run reserves more as it goes, for as long as the account has any left. */
  USER_TOKENS_PER_RUN?: string | number;
  /** The most tokens in one reply of a simulated user or the judge, thought included. */
  USER_MAX_OUTPUT_TOKENS?: string | number;
  JUDGE_MAX_OUTPUT_TOKENS?: string | number;
}

const DEFAULT_TOKENS_PER_RUN = 300_000;
/** A model's name may end up in a URL's path, so it must not hold anything like ".." that would lead elsewhere. */
const MODEL_ID = /^\w[\w.:@-]*(?:\/\w[\w.:@-]*)*$/;

export function offeredModels(env: OfferSettings): string[] {
  const listed = (env.USER_MODELS ?? "").split(",").flatMap((id) => id.trim() || []);
  const withKeys = (Object.keys(PROVIDER_VARIABLES) as ProviderName[]).filter((name) =>
    keyOf(name, env as Environment),
  );
  return listed.flatMap((id) => (id === "*" && !env.USER_BASE_URL ? withKeys.map((name) => `${name}/*`) : id));
}

export function isOffered(id: string, offered: string[]): boolean {
  return (
    MODEL_ID.test(id) &&
    offered.some((entry) => (entry.endsWith("*") ? id.startsWith(entry.slice(0, -1)) : id === entry))
  );
}

export function tokenLimits(env: OfferSettings): { perMonth: number; perRun: number; isCapped: boolean } {
  return {
    perMonth: readCount(env.USER_TOKENS_PER_MONTH) ?? 0,
    perRun: readCount(env.USER_TOKENS_PER_RUN) ?? DEFAULT_TOKENS_PER_RUN,
    isCapped: readCount(env.USER_TOKENS_PER_RUN) !== undefined,
  };
}

/** Parses a setting as a whole number, and returns undefined if it is anything else. */
export function readCount(value: unknown): number | undefined {
  return /^\d{1,15}$/.test(String(value)) ? Number(value) : undefined;
}
