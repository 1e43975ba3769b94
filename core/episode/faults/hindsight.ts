import type { ActionResponse, PastAction } from "../../protocol/action.ts";
import type { Policy } from "../build.ts";
import type { Scenario } from "../scenario.ts";
import { RATE_LIMITED, UNAVAILABLE } from "./replies.ts";
import { beginFaults, type FaultState, stepThroughFaults } from "./wrapper.ts";

const CARRIED_OUT: ActionResponse = { ok: true, result: { output: "(The call was carried out. Its reply was lost.)" } };

/** A history for those who go by what was done, such as a scripted customer or a judge: a lost write succeeded. */
export function withLostWrites<Past extends Pick<PastAction, "action_sequence" | "response">>(
  history: Past[],
  faults: FaultState | undefined,
): Past[] {
  const lost = new Set(faults?.lost.map(({ sequence }) => sequence));
  return history.map((past) => (lost.has(past.action_sequence) ? { ...past, response: CARRIED_OUT } : past));
}

/**
 * Lets an agent that knows the solution play under faults, by showing it the history as if there were none. So it makes
 * a failed call again, and goes on after a lost reply. It tells the two apart from the seed, where a real agent must look.
 */
export function seeingThroughFaults(policy: Policy, scenario: Scenario): Policy {
  return (view) => {
    let faults = beginFaults(view.run.deterministic_inputs);
    if (!faults) return policy(view);
    for (const { actor, request, response, action_sequence } of view.history) {
      const play = { actor, request: { ...request, actor: null }, json: "" };
      const stepOf = () =>
        response.ok || isFault(response) ? { ok: true as const, state: null, result: {} } : response;
      ({ faults } = stepThroughFaults(scenario, faults, play, action_sequence, stepOf));
    }
    return policy({ ...view, history: withLostWrites(view.history, faults).filter((past) => !isFault(past.response)) });
  };
}

function isFault(response: ActionResponse): boolean {
  return !response.ok && [UNAVAILABLE, RATE_LIMITED].includes(response.failure.code);
}
