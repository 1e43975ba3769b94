import type { Action, RunView } from "../protocol/action.ts";
import type { DeterministicInputs, ScenarioIdentity } from "../protocol/run.ts";
import type { DatasetContent, StoredDataset } from "./dataset.ts";
import type { Random } from "./random.ts";
import type { Scenario } from "./scenario.ts";

/** One version of a scenario's rules. It is kept for as long as a stored run may name it. */
export interface Build<Content extends DatasetContent = DatasetContent> {
  identity: ScenarioIdentity;
  /** The state machine. A build that has data sets is always given one, and no other build ever is. */
  open(dataset: StoredDataset<Content> | undefined): Scenario;
  datasets?: DatasetSupport<Content>;
  baselines?: Baselines<Content>;
}

export interface DatasetSupport<Content> {
  /** The build plays its scenario's data sets of this edition. */
  edition: string;
  /** What is wrong with an upload and where, or null if `open` can trust it. */
  findFault(content: Content): string | null;
  /** The built-in data, for a run that names no data set. */
  sample?(): Content;
}

/** An agent's next action, or null to give up. One serves a single run, which may be a fork with a history. */
export type Policy = (view: RunView) => Action | null;

/** The scripted agents that show what a scenario's scores mean. They play as clients do, outside the lab. */
export interface Baselines<Content extends DatasetContent = DatasetContent> {
  /** Knows the solution, and in a share `slipRate` of its runs makes one believable mistake. */
  solver(task: KnownTask<Content>, random: Random, slipRate: number): Policy;
  /** Takes no step toward the goal, and gets the run graded if that is possible. */
  idle(): Policy;
  /** Knows only what a player is shown. */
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
