import { isBuiltIn } from "../protocol/dataset.ts";
import type { Provenance, ScenarioIdentity } from "../protocol/run.ts";
import type { Build } from "./build.ts";
import { asBuiltIn, type DatasetContent, type StoredDataset } from "./dataset.ts";
import type { Scenario } from "./scenario.ts";

/** The part of a run, or of a trial set, that names what it is played on. */
export type BuildReference = Pick<Provenance, "scenario"> & { deterministic_inputs: { dataset?: string } };

export interface RegistryContents {
  /** Every build, oldest first. A new run gets the last one that has its scenario's id and can play its data. */
  builds: readonly Build[];
  /** The text of each built-in data set that a stored run may name, by id. */
  keptSamples?: Readonly<Record<string, string>>;
  /** What to tell a caller who names a scenario that the lab lacks on purpose. */
  explainAbsence?(scenarioId: string): string | undefined;
}

/** Maps a build to the code that plays it, so that an old build lives beside its successor. */
export class Registry {
  readonly builds: readonly Build[];
  readonly #contents: RegistryContents;
  readonly #samples = new Map<Build | string, StoredDataset | undefined>();

  constructor(contents: RegistryContents) {
    this.builds = contents.builds;
    this.#contents = contents;
    const duplicate = this.builds.find((build) => this.buildOf(build.identity) !== build);
    if (duplicate) throw new Error(`Two builds of ${duplicate.identity.id} have the hash ${duplicate.identity.build}.`);
  }

  /** For each scenario, the build that a run gets when it names no data set. */
  defaults(): Build[] {
    const selfContained = this.builds.filter(({ datasets }) => !datasets || datasets.sample);
    return [...new Map(selfContained.map((build) => [build.identity.id, build])).values()];
  }

  /** The build that a new run gets on a data set of this kind. */
  latestFor({ scenario_id, edition }: Pick<DatasetContent, "scenario_id" | "edition">): Build | undefined {
    return this.versionsOf(scenario_id, edition).at(-1);
  }

  /** A scenario's builds, oldest first, that play data sets of this edition, or that play none. */
  versionsOf(scenarioId: string, edition: string | undefined): Build[] {
    return this.builds.filter(({ identity, datasets }) => identity.id === scenarioId && datasets?.edition === edition);
  }

  buildOf({ id, build }: ScenarioIdentity): Build | undefined {
    return this.builds.find(({ identity }) => identity.id === id && identity.build === build);
  }

  /**
   * Finds the wanted build, or else the latest of its revision, or else the scenario's default. A client needs this
   * because a newer lab may have builds that the client lacks.
   */
  closestTo(wanted: ScenarioIdentity): Build | undefined {
    return (
      this.buildOf(wanted) ??
      this.builds.findLast(({ identity }) => identity.id === wanted.id && identity.revision === wanted.revision) ??
      this.defaults().find(({ identity }) => identity.id === wanted.id)
    );
  }

  explainAbsence(scenarioId: string): string | undefined {
    return this.#contents.explainAbsence?.(scenarioId);
  }

  /** A build's current built-in data. With `id`, it is the version that a run was played on, even if edited since. */
  sampleOf(build: Build, id?: string): StoredDataset | undefined {
    const current = this.#cached(build, () => build.datasets?.sample && asBuiltIn(build.datasets.sample()));
    return id === undefined || id === current?.id ? current : this.keptSample(id);
  }

  /** Any version of any build's built-in data, by its id. */
  keptSample(id: string): StoredDataset | undefined {
    const text = this.#contents.keptSamples?.[id];
    return typeof text === "string" ? this.#cached(id, () => ({ id, content: JSON.parse(text) })) : undefined;
  }

  /** Opens a build on its current built-in data, if it has any. */
  open(build: Build): Scenario {
    return build.open(this.sampleOf(build));
  }

  /**
   * Opens exactly the build and data that a run was played on, or returns undefined if either is missing. `uploaded` is
   * the run's data set, unless that is built in.
   */
  find({ scenario, deterministic_inputs }: BuildReference, uploaded?: StoredDataset): Scenario | undefined {
    const build = this.buildOf(scenario);
    if (!build?.datasets) return build?.open(undefined);
    const id = deterministic_inputs.dataset;
    const dataset = isBuiltIn(id) ? this.sampleOf(build, id) : uploaded;
    const fits = dataset?.content.scenario_id === scenario.id && dataset.content.edition === build.datasets.edition;
    return fits && dataset.id === id ? build.open(dataset) : undefined;
  }

  /** Like `find`, but throws if something is missing. A lab must keep the builds of all its stored runs. */
  require(reference: BuildReference, uploaded?: StoredDataset): Scenario {
    const scenario = this.find(reference, uploaded);
    if (scenario) return scenario;
    const { id, build } = reference.scenario;
    const lacking = this.buildOf(reference.scenario)
      ? `the data set ${reference.deterministic_inputs.dataset}`
      : `build ${build}`;
    throw new Error(`This release lacks ${lacking} of ${id}.`);
  }

  #cached(key: Build | string, make: () => StoredDataset | undefined): StoredDataset | undefined {
    if (!this.#samples.has(key)) this.#samples.set(key, make());
    return this.#samples.get(key);
  }
}
