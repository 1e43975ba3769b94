import type { Scenario } from "../core/episode/scenario.ts";
import type { DatasetContent } from "../core/protocol/dataset.ts";
import type { Provenance } from "../core/protocol/run.ts";
import { missingApprentice } from "./missing-apprentice/index.ts";
import { airline } from "./tau/airline/index.ts";
import { secondAirline } from "./tau/airline/second-edition.ts";
import type { LoadedDataset } from "./tau/dataset.ts";
import type { Domain } from "./tau/domain.ts";
import { retail } from "./tau/retail/index.ts";
import { secondRetail } from "./tau/retail/second-edition.ts";
import { customerService, type SampledDomain, sampleScenario } from "./tau/scenario.ts";
import { telecom } from "./tau/telecom/index.ts";

export const CANONICAL_SCENARIO: Scenario = missingApprentice;

/** The customer-service scenarios, each in the edition of its built-in data. */
export const DOMAINS: readonly SampledDomain[] = [retail, airline, telecom];

/** A data set's edition selects among these. */
export const ALL_EDITIONS: readonly Domain[] = [...DOMAINS, secondRetail, secondAirline];

let scenarios: Scenario[] | undefined;

/** What a new run can be started on, each with its built-in data. */
export function currentScenarios(): readonly Scenario[] {
  scenarios ??= [missingApprentice, ...DOMAINS.map(sampleScenario)];
  return scenarios;
}

export function findDomain(id: string): SampledDomain | undefined {
  return DOMAINS.find((domain) => domain.id === id);
}

/** The rules that a data set is played by. */
export function domainFor({
  scenario_id,
  edition,
}: Pick<DatasetContent, "scenario_id" | "edition">): Domain | undefined {
  return ALL_EDITIONS.find((domain) => domain.id === scenario_id && (domain.edition ?? "tau-bench") === edition);
}

export function scenarioOn(dataset: LoadedDataset): Scenario | undefined {
  const domain = domainFor(dataset);
  return domain && customerService(domain, dataset);
}

/** What names the world of a run. */
export type Played = Pick<Provenance, "scenario"> & { deterministic_inputs: { dataset?: string } };

/** The exact build that a run was played on, with its built-in data or else with the data set that is given. */
export function findBuild({ scenario, deterministic_inputs }: Played, dataset?: LoadedDataset): Scenario | undefined {
  const candidates = dataset
    ? [scenarioOn(dataset)]
    : findDomain(scenario.id)
      ? currentScenarios()
      : [missingApprentice];
  return candidates.find(
    (candidate) =>
      candidate?.identity.build === scenario.build && candidate.dataset?.id === deterministic_inputs.dataset,
  );
}

/** For the lab's own runs, whose builds it must always keep. */
export function requireBuild(played: Played, dataset?: LoadedDataset): Scenario {
  const scenario = findBuild(played, dataset);
  if (!scenario) throw new Error(`This release lacks build ${played.scenario.build} of ${played.scenario.id}.`);
  return scenario;
}
