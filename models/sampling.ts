export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"] as const;

/** What is left out is the provider's default. */
export interface Sampling {
  temperature?: number;
  maxOutputTokens?: number;
  reasoning?: (typeof REASONING_EFFORTS)[number];
}
