export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"] as const;

/** The provider's default applies to any setting that is left out. */
export interface Sampling {
  temperature?: number;
  maxOutputTokens?: number;
  reasoning?: (typeof REASONING_EFFORTS)[number];
}
