import type { Provenance } from "../protocol/run.ts";
import { missingApprentice } from "./missing-apprentice/index.ts";
import type { Scenario } from "./scenario.ts";
import { airline } from "./tau/airline/index.ts";
import type { LoadedDataset } from "./tau/dataset.ts";
import type { Domain } from "./tau/domain.ts";
import { retail } from "./tau/retail/index.ts";
import { customerService, sampleScenario } from "./tau/scenario.ts";

export const CANONICAL_SCENARIO: Scenario = missingApprentice;

/** The customer-service scenarios, which can be played on any data set of theirs. */
export const DOMAINS: readonly Domain[] = [retail, airline];

let scenarios: Scenario[] | undefined;

/** What a new run can be started on, each with its built-in data. */
export function currentScenarios(): readonly Scenario[] {
  scenarios ??= [missingApprentice, ...DOMAINS.map(sampleScenario)];
  return scenarios;
}

export function findDomain(id: string): Domain | undefined {
  return DOMAINS.find((domain) => domain.id === id);
}

/** What names the world of a run. */
export type Played = Pick<Provenance, "scenario"> & { deterministic_inputs: { dataset?: string } };

/** The exact build that a run was played on, with its built-in data or else with the data set that is given. */
export function findBuild({ scenario, deterministic_inputs }: Played, dataset?: LoadedDataset): Scenario | undefined {
  const domain = findDomain(scenario.id);
  const candidates = domain ? (dataset ? [customerService(domain, dataset)] : currentScenarios()) : [missingApprentice];
  return candidates.find(
    (candidate) =>
      candidate.identity.build === scenario.build && candidate.dataset?.id === deterministic_inputs.dataset,
  );
}

/** For the lab's own runs, whose builds it must always keep. */
export function requireBuild(played: Played, dataset?: LoadedDataset): Scenario {
  const scenario = findBuild(played, dataset);
  if (!scenario) throw new Error(`This release lacks build ${played.scenario.build} of ${played.scenario.id}.`);
  return scenario;
}
