import type { Build } from "../core/episode/build.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import { invalidField } from "../core/protocol/api-error.ts";
import { BUILT_IN, isBuiltIn } from "../core/protocol/dataset.ts";
import type { StartRequest } from "../core/protocol/run.ts";
import type { TrialSetRequest } from "../core/protocol/trial-set.ts";
import { REGISTRY } from "../scenarios/registry.ts";
import type { Caller } from "../store/caller.ts";
import type { Database } from "../store/database.ts";
import { requireDataset } from "../store/datasets.ts";
import { sharedDataset } from "../store/load-scenario.ts";

type Request = Pick<StartRequest, "scenario_id" | "scenario_build" | "dataset" | "split" | "user"> &
  Pick<TrialSetRequest, "origin">;

/** The scenario that a request names, on the data set that it names. */
export async function openRequested(db: Database, caller: Caller, request: Request): Promise<Scenario> {
  const { scenario_id, dataset } = request;
  const hasNoSample = (id: string) =>
    !REGISTRY.defaults().some(({ identity }) => identity.id === id) &&
    REGISTRY.builds.some(({ identity }) => identity.id === id);
  if (scenario_id && dataset && hasNoSample(scenario_id))
    return openUploaded(db, caller, scenario_id, dataset, request);

  const latest = requireBuild(scenario_id);
  const builtIn = REGISTRY.open(latest);
  const { id } = builtIn.identity;
  const sampleId = builtIn.tasks?.dataset?.id;
  const takes = { dataset: sampleId, split: sampleId, user: builtIn.user };
  const unsupported = (["dataset", "split", "user"] as const).find((field) => request[field] && !takes[field]);
  if (unsupported) throw invalidField(unsupported, `${id} takes no ${unsupported}. Leave it out.`);
  const onSample = () => chooseBuild(id, latest.datasets?.edition, request);
  if (!request.dataset || request.dataset === BUILT_IN) return REGISTRY.open(onSample());
  // An imported export may name the built-in data as it was in an earlier release.
  const sample = isBuiltIn(request.dataset) ? REGISTRY.sampleOf(onSample(), request.dataset) : undefined;
  if (sample?.content.scenario_id === id) return onSample().open(sample);
  return openUploaded(db, caller, id, request.dataset, request);
}

function requireBuild(id: string | null | undefined): Build {
  const defaults = REGISTRY.defaults();
  const build = defaults.find(({ identity }) => identity.id === id);
  if (build) return build;
  const known = defaults.map(({ identity }) => identity.id).join(", ");
  const general = `${id ? "Unknown" : "Missing"} scenario_id. This lab has ${known}.`;
  throw invalidField("scenario_id", REGISTRY.explainAbsence(id ?? "") ?? general);
}

async function openUploaded(
  db: Database,
  caller: Caller,
  id: string,
  name: string,
  request: Request,
): Promise<Scenario> {
  // Ownership is checked in D1, since the isolate's cached copy may have been loaded for another account.
  const dataset = await requireDataset(db, caller.accountId, name, id);
  if (dataset.scenario_id !== id)
    throw invalidField("dataset", `That data set is for ${dataset.scenario_id}, and not for ${id}.`);
  return chooseBuild(id, dataset.edition, request).open(await sharedDataset(db, dataset.id));
}

/** An importer lays out its actions for the rules that it knows, so one that names no build gets the first. */
function chooseBuild(scenarioId: string, edition: string | undefined, { scenario_build, origin }: Request): Build {
  const versions = REGISTRY.versionsOf(scenarioId, edition);
  const build = scenario_build
    ? versions.find(({ identity }) => identity.build === scenario_build)
    : versions.at(origin === "import" ? 0 : -1);
  if (build) return build;
  if (!scenario_build) throw new Error(`This release cannot play ${scenarioId} in ${edition}.`);
  throw invalidField(
    "scenario_build",
    `This lab has no such build of ${scenarioId} for that data set. It may be older than your client.`,
  );
}
