import { canonicalJson } from "../protocol/canonical-json.ts";
import { NOT_GRADED } from "../protocol/outcome.ts";
import type { Run } from "../protocol/run.ts";
import type { RecordedAction } from "../protocol/trace.ts";
import type { Place } from "./bisection.ts";

/**
 * The places at which a run can be bisected, with the results of `forks` there. There is one before each of the agent's
 * actions, and one more at the end if the agent stopped on its own turn.
 */
export function placesOf(actions: readonly RecordedAction[], forks: readonly Run[]): Place[] {
  const placeAt = (action_sequence: number): Place => {
    const here = forks.filter(({ fork_of }) => fork_of?.action_sequence === action_sequence);
    return {
      action_sequence,
      passed: here.filter(({ outcome }) => outcome.passed).length,
      scored: here.filter(({ outcome }) => outcome.passed !== null).length,
    };
  };
  const lastForkable = lastForkPoint(actions);
  const places = actions
    .filter(({ actor, action_sequence }) => actor === "agent" && action_sequence <= lastForkable)
    .map(({ action_sequence }) => placeAt(action_sequence));
  const last = actions.at(-1);
  const stopped = last?.outcome.status === "active" && (last.after_observation.turn ?? "agent") === "agent";
  return stopped ? [...places, { ...placeAt(actions.length + 1), stopped }] : places;
}

/** An import may record actions after the one that ended it, and no fork can begin there. */
export function lastForkPoint(actions: readonly RecordedAction[]): number {
  return actions.filter(({ outcome }) => outcome.status === "active").length + 1;
}

/** Equal for runs of one agent with one set of settings. A seed draws another sample of the same agent. */
export function agentKey({ agent_metadata, settings }: Pick<Run, "agent_metadata" | "settings">): string {
  const { client_name: _name, client_version: _version, ...agent } = agent_metadata;
  const { seed: _seed, ...rest } = settings;
  return canonicalJson([Object.fromEntries(Object.entries(agent).filter(([, value]) => value !== undefined)), rest]);
}

/** Says why a run cannot be bisected, or returns null if it can. */
export function whyNotBisectable({ status, outcome, action_count }: Run): string | null {
  if (status === "active") return "The run is still active. Finish or abort it first.";
  if (outcome.reason === NOT_GRADED) return "The run is an ungraded log, which has no world to fork and no verdict.";
  if (outcome.passed) return "The run passed, so no action lost it. Name a failed run.";
  if (outcome.passed === null) return `The run is unscored (${outcome.reason}), so it was not lost. Name a failed run.`;
  return action_count === 0 ? "The run ended before its first action, so there is nothing to search." : null;
}
