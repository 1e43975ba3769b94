import type { ScenarioIdentity } from "../protocol/run.ts";
import { missingApprentice } from "./missing-apprentice/index.ts";
import type { Scenario } from "./scenario.ts";

export const CANONICAL_SCENARIO: Scenario = missingApprentice;

/** What a new run can be started on. */
export const SCENARIOS: readonly Scenario[] = [missingApprentice];

export function currentScenario(id: string): Scenario | undefined {
  return SCENARIOS.find(({ identity }) => identity.id === id);
}

/** The exact build that a run was played on. */
export function findBuild({ id, build }: ScenarioIdentity): Scenario | undefined {
  return SCENARIOS.find(({ identity }) => identity.id === id && identity.build === build);
}

/** For the lab's own runs, whose builds it must always keep. */
export function requireBuild(identity: ScenarioIdentity): Scenario {
  const scenario = findBuild(identity);
  if (!scenario) throw new Error(`This release lacks build ${identity.build} of ${identity.id}.`);
  return scenario;
}
