import type { Action, RunView } from "../protocol/action.ts";
import type { DeterministicInputs, ScenarioIdentity } from "../protocol/run.ts";
import type { DatasetContent, StoredDataset } from "./dataset.ts";
import type { Random } from "./random.ts";
import type { Scenario } from "./scenario.ts";

/** One version of a scenario's rules. It is kept for as long as a stored run may name it. */
export interface Build<Content extends DatasetContent = DatasetContent> {
  /** Names this build in stored runs. No two builds of a scenario may have the same hash. */
  identity: ScenarioIdentity;
  /** Returns the scenario's state machine. `dataset` is given if and only if the build has `datasets`. */
  open(dataset: StoredDataset<Content> | undefined): Scenario;
  /** Present if the scenario's tasks come from data sets. */
  datasets?: DatasetSupport<Content>;
  /** Present if the scenario comes with scripted agents. */
  baselines?: Baselines<Content>;
  /** The rules of the scenario's policy that its diagnosis checks, each with its finding's code and plain words for it. */
  policyRules?: readonly { code: string; title: string }[];
}

export interface DatasetSupport<Content> {
  /** The edition that a data set of this scenario must have for the build to play it. */
  edition: string;
  /** Says what is wrong with an upload and where, or returns null if `open` can trust it. */
  findFault(content: Content): string | null;
  /** The built-in data, for a run that names no data set. */
  sample?(): Content;
}

/**
 * Returns an agent's next action, or null to give up. Each policy serves one run, which may be a fork with a history.
 */
export type Policy = (view: RunView) => Action | null;

/** The scripted agents that show what a scenario's scores mean. They play as clients do, outside the lab. */
export interface Baselines<Content extends DatasetContent = DatasetContent> {
  /** An agent that knows the solution, and makes one believable mistake in a share `slipRate` of its runs. */
  solver(task: KnownTask<Content>, random: Random, slipRate: number): Policy;
  /** An agent that takes no step toward the goal, and gets the run graded if that is possible. */
  idle(): Policy;
  /** An agent that acts at random, and knows only what a player is shown. */
  random(random: Random): Policy;
}

/** A run's task, with all that decides its answer. */
export interface KnownTask<Content extends DatasetContent = DatasetContent> {
  scenario: Scenario;
  inputs: DeterministicInputs;
  dataset: StoredDataset<Content> | undefined;
}

/** The build of a scenario that has no data sets. */
export function buildOf(scenario: Scenario, baselines?: Baselines): Build {
  return { identity: scenario.identity, open: () => scenario, baselines };
}
