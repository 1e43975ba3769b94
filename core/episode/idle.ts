import type { Actor } from "../protocol/action.ts";
import type { DeterministicInputs } from "../protocol/run.ts";
import type { InheritedRequest } from "./fork.ts";
import { advance, begin, dueFromLab } from "./progress.ts";
import type { Scenario } from "./scenario.ts";

/** `up_to_judge` means that every check is met but the judge's. */
export type IdleVerdict = "passes" | "fails" | "up_to_judge";

/** How a run would be graded if, after these requests, the agent said nothing and the user ended the conversation. */
export function idleVerdict(
  scenario: Scenario,
  inputs: DeterministicInputs,
  played: readonly InheritedRequest[],
): IdleVerdict {
  const stop = scenario.user?.brief(inputs).stopToken;
  // With no user to end it, a run in which the agent does nothing is never graded.
  if (stop === undefined) return "fails";
  const say = (actor: Actor, content: string): InheritedRequest => ({
    actor,
    json: JSON.stringify({ action: "respond", content }),
  });

  let progress = begin(scenario, inputs);
  for (const { actor, json, toolResultJson } of [...played, say("agent", ""), say("user", stop)]) {
    if (progress.outcome.status === "active") ({ progress } = advance(scenario, progress, json, actor, toolResultJson));
  }
  if (dueFromLab(scenario, progress) === "judge") return "up_to_judge";
  return progress.outcome.passed ? "passes" : "fails";
}
