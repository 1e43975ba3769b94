import { bisectionOf } from "../core/analysis/bisection.ts";
import { agentKey, placesOf } from "../core/analysis/fork-places.ts";
import { sourceIndexAt } from "../core/diagnosis/source-index.ts";
import { seededRandom } from "../core/episode/random.ts";
import { invalidField } from "../core/protocol/api-error.ts";
import type { Bisection } from "../core/protocol/bisection.ts";
import { sameJson } from "../core/protocol/canonical-json.ts";
import { BUILT_IN_PROVIDER, type Run } from "../core/protocol/run.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";

/** Checks that `forks` are one agent's ended forks of a failed run, and works out what they show. */
export function bisectionFromForks(
  run: Run,
  actions: readonly RecordedAction[],
  forks: readonly Run[],
): Omit<Bisection, "created_at"> {
  const places = placesOf(actions, forks);
  const refuse = (fork: Run, fault: string) => invalidField("fork_ids", `${fork.id} ${fault}`);
  const first = forks.find(({ outcome }) => outcome.passed !== null);
  for (const fork of forks) {
    if (fork.fork_of?.run_id !== run.id) throw refuse(fork, "is not a fork of this run.");
    if (fork.status === "active") throw refuse(fork, "is still active. Finish or abort it first.");
    if (!places.some(({ action_sequence }) => action_sequence === fork.fork_of?.action_sequence))
      throw refuse(fork, "does not begin on the agent's turn. Leave it out.");
    if (first && (agentKey(fork) !== agentKey(first) || !sameJson(userOf(fork), userOf(first))))
      throw refuse(fork, `has another agent, settings or user than ${first.id}. Name the forks of one configuration.`);
  }
  if (!first) throw invalidField("fork_ids", "None of these forks is scored.");

  const shown = bisectionOf(places, seededRandom);
  const at = shown.action_sequence;
  const next = places.find(({ action_sequence }) => at !== null && action_sequence > at);
  const { agent_metadata } = first;
  return {
    ...shown,
    ...(at !== null && { last_action_sequence: next ? next.action_sequence - 1 : actions.length }),
    ...sourceIndexAt(actions, at),
    // A script knows the solution, so its forks show what was possible, and not what an agent would have done.
    counts: agent_metadata.provider !== BUILT_IN_PROVIDER,
    agent_metadata,
  };
}

function userOf({ deterministic_inputs }: Run) {
  return deterministic_inputs.user ?? null;
}
