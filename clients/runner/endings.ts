import { maskCredentials } from "../../core/protocol/credentials.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { AbortRequest, Outcome } from "../../core/protocol/run.ts";
import type { Client } from "../../sdk/client.ts";
import { TypedError } from "../../sdk/errors.ts";

/** A turn must time out before the lab's idle deadline, which would leave a hung agent's run unscored, not failed. */
export const LONGEST_TURN_MS = LIMITS.idleMs - 5 * 60_000;
export const OUT_OF_TIME = "The agent ran out of time.";
export const STOPPED: AbortRequest = { reason: "infrastructure", detail: "The runner was stopped." };

/** Thrown by an agent that cannot go on through no fault of its own. The run is unscored. */
export class Outage extends Error {}

/** A model that a cap of our own choosing cut off before it had said anything. */
export class OutputLimit extends Outage {}

/** Turns what an agent threw into an abort request. An `Outage` leaves the run unscored, and anything else fails it. */
export function endingFor(thrown: unknown): AbortRequest {
  const detail = maskCredentials(thrown instanceof Error ? thrown.message : String(thrown));
  return {
    reason:
      thrown instanceof OutputLimit ? "output_limit" : thrown instanceof Outage ? "infrastructure" : "agent_failed",
    detail: detail.slice(0, LIMITS.noteChars),
  };
}

/** Aborts a run and returns its outcome. A run that has already ended keeps the outcome that it has. */
export async function abortRun(client: Client, runId: string, ending: AbortRequest): Promise<Outcome> {
  try {
    return (await client.abort(runId, ending)).outcome;
  } catch (error) {
    if (!(error instanceof TypedError && error.code === "run_terminal")) throw error;
    return (await client.getRun(runId)).run.outcome;
  }
}
