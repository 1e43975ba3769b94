import { digestOf } from "../protocol/digest.ts";
import type { DeterministicInputs, ResetProof } from "../protocol/run.ts";
import type { EntryOf } from "../protocol/trace.ts";
import type { Scenario } from "./scenario.ts";

// The evidence that a run began in a clean world, and that it left one for the next run.

export type CleanupProof = EntryOf<"episode_cleanup">["payload"]["cleanup_proof"];

/** Throws if another run has changed the shared data, since a clean start could not be proved then. */
export function proveReset({ identity, shared }: Scenario, initialState: unknown): ResetProof {
  const shared_mutable_world = shared !== undefined && !shared.isIntact();
  if (shared_mutable_world) throw new Error(`A run has changed the data that all runs of ${identity.id} share.`);
  return { shared_mutable_world, initial_state_digest: digestOf(initialState) };
}

/** Starts the task afresh, and checks that this state and the shared data are as they were when the run began. */
export function proveCleanup(
  scenario: Scenario,
  inputs: DeterministicInputs,
  initialStateDigest: string,
): CleanupProof {
  const fresh_state_digest = digestOf(scenario.start(inputs));
  return {
    fresh_state_digest,
    ...sharedDataDigest(scenario),
    matches_initial_state: fresh_state_digest === initialStateDigest && (scenario.shared?.isIntact() ?? true),
  };
}

/** The field for a trace's first and last entries, if the scenario has shared data. */
export function sharedDataDigest({ shared }: Scenario): { shared_data_digest?: string } {
  return shared ? { shared_data_digest: shared.digest() } : {};
}
