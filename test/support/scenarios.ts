import { asBuiltIn } from "../../core/episode/dataset.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { loadDataset } from "../../scenarios/tau/dataset.ts";

/** What a new run can be started on, each with its built-in data. */
export function currentScenarios() {
  return REGISTRY.defaults().map((build) => REGISTRY.open(build));
}

/** The latest build that plays this data set, on it. */
export function scenarioOn(dataset) {
  return REGISTRY.latestFor(dataset.content).open(dataset);
}

export function sampleOf(domain) {
  return loadDataset(asBuiltIn(domain.sample()));
}
