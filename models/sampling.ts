export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"] as const;

export const APIS = ["chat", "responses"] as const;
/** OpenAI's Chat Completions or its Responses API. */
export type Api = (typeof APIS)[number];

/** The provider's default applies to any setting that is left out. */
export interface Sampling {
  temperature?: number;
  maxOutputTokens?: number;
  reasoning?: (typeof REASONING_EFFORTS)[number];
  /** Whether OpenAI is asked to summarize the reasoning. It refuses that to an organization that is not verified. */
  reasoningSummary?: boolean;
}

/**
 * The cap on one reply at a server of one's own. Such a server may have none, and then a model that repeats itself never
 * answers. It leaves room for a long thought.
 */
export const OWN_SERVER_OUTPUT_TOKENS = 32_768;

/** 0, except for Gemini 3 and later, which Google says may loop or reason worse below their default. */
export function repeatableTemperature(modelName: string): number | undefined {
  const [, version] = /gemini-(\d+|[a-z-]{1,20}-latest)/i.exec(modelName) ?? [];
  return version === undefined || Number(version) < 3 ? 0 : undefined;
}
