import { failure } from "./failure.ts";
import type { Outcome, Verdict } from "./run.ts";
import { VERSIONS } from "./versions.ts";

export const ACTIVE: Outcome = { schema_version: VERSIONS.outcome, status: "active", reason: null, passed: null };

export function completed(reason: string): Outcome {
  return { ...ACTIVE, status: "completed", reason, passed: true };
}

export function failed(reason: string, message: string): Outcome {
  return { ...ACTIVE, status: "failed", reason, passed: false, failure: failure("outcome", reason, message) };
}

export const OUT_OF_ACTIONS: Outcome = failed("action_limit", "The run used all its actions before it was won.");

export const TRACE_LIMIT: Outcome = failed(
  "trace_limit",
  "The run's trace reached 16 MiB, or its changes to the world 512 KiB. Send less text with each action.",
);

/** Whether each way of cutting a run short counts against the agent. */
const SCORED = {
  aborted: true,
  agent_failed: true,
  aborted_upstream: true,
  agent_looped: true,
  infrastructure: false,
  episode_interrupted: false,
  key_revoked: false,
  user_failed: false,
  budget_exhausted: false,
  judge_missing: false,
  tool_failed: false,
  tools_unavailable: false,
  output_limit: false,
  user_output_limit: false,
  judge_output_limit: false,
  not_graded: false,
} as const;
export type AbortReason = keyof typeof SCORED;

/** How every run from a log ends. Unlike the other unscored runs, nothing went wrong with it, and it is not tried again. */
export const NOT_GRADED = "not_graded" satisfies AbortReason;

export function aborted(reason: AbortReason, detail?: string | null): Outcome {
  return { ...ACTIVE, status: "aborted", reason, passed: SCORED[reason] ? false : null, ...(detail && { detail }) };
}

export const WORLD_CORRUPTED: Outcome = aborted(
  "infrastructure",
  "The data that runs share was changed while this one played, so its grade could not be trusted.",
);

/** The run must have ended, since an active run's outcome would read as unscored. */
export function verdictOf({ passed }: Outcome): Verdict {
  if (passed === null) return "unscored";
  return passed ? "passed" : "failed";
}
