import { setTimeout } from "node:timers/promises";
import pRetry from "p-retry";
import { ModelError, type ModelFault } from "./error.ts";

const MAY_PASS: ModelFault[] = ["busy", "slow", "unreachable"];
export const DEFAULT_RETRIES = 6;
const FIRST_WAIT_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;
/** Node's fetch waits no longer for a reply's headers. */
const ATTEMPT_MS = 5 * 60_000;
/** For all attempts together, so that the run is still active when they end. */
const TOTAL_MS = 20 * 60_000;

export interface Patience {
  retries: number;
  signal: AbortSignal;
  /** For one attempt. At most five minutes. */
  timeoutMs?: number;
  /** Hears of each wait before it starts, and can throw to give up. */
  onWait?(error: ModelError, waitMs: number): void;
}

/** Exponential backoff with jitter, and never sooner than the provider asked. */
export async function withRetries<T>(patience: Patience, attempt: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { retries, signal, onWait } = patience;
  const attemptMs = Math.ceil(Math.min(patience.timeoutMs ?? ATTEMPT_MS, ATTEMPT_MS));
  const lastStartMs = Date.now() + TOTAL_MS - attemptMs;
  return pRetry(() => attempt(AbortSignal.any([signal, AbortSignal.timeout(attemptMs)])), {
    retries,
    signal,
    minTimeout: FIRST_WAIT_MS,
    maxTimeout: LONGEST_BACKOFF_MS,
    async shouldRetry({ error, retryDelay: backoffMs }) {
      if (!(error instanceof ModelError) || !MAY_PASS.includes(error.fault)) return false;
      const waitMs = Math.max(error.waitMs, backoffMs) + (Math.random() * backoffMs) / 4;
      if (Date.now() + waitMs > lastStartMs) return false;
      onWait?.(error, waitMs);
      // The backoff itself follows this wait. An abort cuts it short, and p-retry then throws the signal's reason.
      return setTimeout(waitMs - backoffMs, true, { signal }).catch(() => false);
    },
  });
}
