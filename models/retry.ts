import { setTimeout } from "node:timers/promises";
import pRetry from "p-retry";
import { ModelError, type ModelFault } from "./error.ts";

const RETRYABLE_FAULTS: ModelFault[] = ["busy", "slow", "unreachable"];
export const DEFAULT_RETRIES = 6;
const FIRST_WAIT_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;
/** An attempt is capped at five minutes because Node's fetch waits no longer than that for a reply's headers. */
const ATTEMPT_TIMEOUT_MS = 5 * 60_000;
/** All attempts together must end before the lab's idle deadline ends the run. */
const TOTAL_TIMEOUT_MS = 20 * 60_000;

export interface RetryOptions {
  retries: number;
  signal: AbortSignal;
  /** The time limit of one attempt, which is capped at five minutes. */
  timeoutMs?: number;
  /** Is called before each wait between attempts, and can throw to give up. */
  onWait?(error: ModelError, waitMs: number): void;
}

/** Retries temporary failures with exponential backoff and jitter, and never sooner than the provider asked. */
export async function withRetries<T>(options: RetryOptions, attempt: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { retries, signal, onWait } = options;
  const attemptMs = Math.ceil(Math.min(options.timeoutMs ?? ATTEMPT_TIMEOUT_MS, ATTEMPT_TIMEOUT_MS));
  const lastStartMs = Date.now() + TOTAL_TIMEOUT_MS - attemptMs;
  return pRetry(() => attempt(AbortSignal.any([signal, AbortSignal.timeout(attemptMs)])), {
    retries,
    signal,
    minTimeout: FIRST_WAIT_MS,
    maxTimeout: LONGEST_BACKOFF_MS,
    async shouldRetry({ error, retryDelay: backoffMs }) {
      if (!(error instanceof ModelError) || !RETRYABLE_FAULTS.includes(error.fault)) return false;
      const waitMs = Math.max(error.waitMs, backoffMs) + (Math.random() * backoffMs) / 4;
      if (Date.now() + waitMs > lastStartMs) return false;
      onWait?.(error, waitMs);
      // The backoff itself follows this wait. An abort cuts it short, and p-retry then throws the signal's reason.
      return setTimeout(waitMs - backoffMs, true, { signal }).catch(() => false);
    },
  });
}
