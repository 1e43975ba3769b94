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
  for (let retried = 0; ; retried++) {
    signal.throwIfAborted();
    try {
      return await attempt(AbortSignal.any([signal, AbortSignal.timeout(attemptMs)]));
    } catch (error) {
      if (!(error instanceof ModelError) || !MAY_PASS.includes(error.fault)) throw error;
      const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** retried, LONGEST_BACKOFF_MS);
      const waitMs = Math.max(error.waitMs, backoffMs) + (Math.random() * backoffMs) / 4;
      if (retried >= retries || Date.now() + waitMs > lastStartMs) throw error;
      onWait?.(error, waitMs);
      await pause(waitMs, signal);
    }
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}
