import { findRulesFault } from "../core/diagnosis/rules/fit.ts";
import type { Build } from "../core/episode/build.ts";
import type { UserScript } from "../core/episode/capabilities.ts";
import { type Scenario, taskIdsOf } from "../core/episode/scenario.ts";
import { ApiError, invalidField } from "../core/protocol/api-error.ts";
import { BUILT_IN, isBuiltIn } from "../core/protocol/dataset.ts";
import type { Rule } from "../core/protocol/rules.ts";
import { type DeterministicInputs, inputsOf, type StartRequest } from "../core/protocol/run.ts";
import { type TrialSet, type TrialSetRequest, trialsOf } from "../core/protocol/trial-set.ts";
import { isSimulated, type User } from "../core/protocol/user.ts";
import { isOffered, offeredModels } from "../models/offer.ts";
import { LOG_NOT_PLAYABLE } from "../scenarios/logs/wire.ts";
import { REGISTRY } from "../scenarios/registry.ts";
import type { Caller } from "../store/caller.ts";
import { connect, type Database } from "../store/database.ts";
import { requireDataset } from "../store/datasets.ts";
import { loadScenario, sharedDataset } from "../store/load-scenario.ts";
import type { RunRow } from "../store/run-row.ts";
import type { Env } from "./env.ts";
import { userAskedFor } from "./persona.ts";
import { planStress } from "./stress.ts";

const MAX_TASKS_NAMED = 10;

type Request = Pick<
  StartRequest,
  "scenario_id" | "dataset" | "split" | "user" | "max_actions" | "scenario_build" | "rules" | "stress"
> &
  Pick<TrialSetRequest, "origin">;

/** What a run or a trial set is played on, with the defaults filled in. */
export type PlannedConditions = Pick<
  TrialSet,
  "scenario" | "task_ids" | "max_actions" | "dataset" | "split" | "user" | "rules" | "stress"
>;

/** `pick` chooses among the split's tasks, and `field` is where the request named them. */
export async function planConditions(
  env: Env,
  caller: Caller,
  request: Request,
  field: string,
  pick: (known: string[]) => string[],
): Promise<PlannedConditions> {
  const scenario = await openRequested(connect(env.DB), caller, request);
  if (scenario.log && (request.origin !== "import" || isSimulated(request.user)))
    throw invalidField("scenario_id", LOG_NOT_PLAYABLE);
  const { identity, defaultInputs } = scenario;
  const dataset = scenario.tasks?.dataset;
  const split = dataset ? (request.split ?? defaultInputs.split ?? null) : null;
  if (split !== null && !dataset?.splits.includes(split)) {
    throw invalidField("split", `Unknown split. This data set has ${dataset?.splits.join(", ")}.`);
  }
  const known = taskIdsOf(scenario, split ?? undefined);
  const task_ids = byPosition(scenario, split, pick(known));
  if (!new Set(task_ids).isSubsetOf(new Set(known)))
    throw unknownTask(field, dataset ? "This data set" : identity.id, known);

  const conditions = {
    max_actions: request.max_actions ?? defaultInputs.max_actions,
    dataset: dataset?.id ?? null,
    split,
    user: null,
  };
  const rules = request.rules?.length ? request.rules : undefined;
  if (rules) requireUsable(rules, scenario, inputsOf(String(task_ids[0]), conditions));
  const asked = userAskedFor(request, scenario);
  const scripts = task_ids.map((id) => scenario.user?.script(inputsOf(id, conditions)));
  return {
    ...conditions,
    scenario: identity,
    task_ids,
    rules,
    stress: planStress(scenario, request.stress),
    user: scenario.user ? chooseUser(env, asked, scripts) : scenario.log ? { kind: "recorded" } : null,
  };
}

export function requireUsable(rules: Rule[], scenario: Scenario, inputs: DeterministicInputs): void {
  const fault = findRulesFault(rules, scenario, inputs);
  if (fault) throw invalidField("rules", fault);
}

/** Translates upstream task ids into the positional ids that runs use. Any other name is returned unchanged. */
export function byPosition({ tasks }: Scenario, split: string | null, names: string[]): string[] {
  const upstreamId = tasks?.upstreamId;
  if (!upstreamId || split === null) return names;
  const known = tasks.ids(split);
  const positions = new Map([
    ...known.map((task_id) => [upstreamId({ split, task_id }), task_id] as const),
    ...known.map((id) => [id, id] as const),
  ]);
  return names.map((name) => positions.get(name) ?? name);
}

export function needsJudge({ judge }: Scenario, inputs: DeterministicInputs): boolean {
  return Boolean(judge?.brief(inputs).assertions.length);
}

/**
 * Validates the requested user. With no request, it prefers the tasks' own scripts, then a model,
 * then a generic script.
 */
export function chooseUser(
  env: Env,
  asked: User | null | undefined,
  scripts: (UserScript<unknown> | undefined)[],
): User {
  const scripted = !scripts.includes(undefined);
  const offered = offeredModels(env);
  const models = offered.length > 0 ? `This lab offers ${offered.join(", ")}.` : "This lab offers none.";
  const model = offered.find((id) => !id.endsWith("*"));
  const user =
    asked ??
    (model && scripts.some((script) => !script?.isTaskSpecific) ? { kind: "llm", model } : { kind: "scripted" });
  if (user.kind === "scripted" && !scripted) {
    throw invalidField(
      "user",
      `A task here has no script, so a model must play the user: name one in user.model, or with --user-model. ${models}`,
    );
  }
  if ("model" in user && !isOffered(user.model, offered)) throw invalidField("user.model", `Unknown model. ${models}`);
  return user;
}

export function scenarioOfSet(db: Database, { scenario, dataset }: TrialSet): Promise<Scenario> {
  return loadScenario(db, REGISTRY, { scenario, deterministic_inputs: { dataset: dataset ?? undefined } });
}

/** Resolves the task and the trial that a run names in its set. `prefix` is where the request has those two fields. */
export function requireSlot(
  set: TrialSet,
  scenario: Scenario,
  { task_id: name, trial }: Pick<StartRequest, "task_id" | "trial">,
  prefix = "",
): { task_id: string; trial: number } {
  if (!name) throw invalidField(`${prefix}task_id`, "A run in a trial set needs a task_id.");
  const [task_id = name] = set.task_ids.includes(name) ? [] : byPosition(scenario, set.split, [name]);
  if (!set.task_ids.includes(task_id)) throw unknownTask(`${prefix}task_id`, "The trial set", set.task_ids);
  const trials = trialsOf(set, set.task_ids.indexOf(task_id));
  if (typeof trial !== "number" || trial >= trials)
    throw invalidField(`${prefix}trial`, `A run in this trial set needs a trial from 0 to ${trials - 1}.`);
  return { task_id, trial };
}

export function trialTaken({ id, status }: Pick<RunRow, "id" | "status">): ApiError {
  const message = `That trial is held by ${id}, which is ${status === "active" ? "active" : "scored"}. Only an unscored run can be replaced.`;
  return new ApiError("trial_taken", message, { run_id: id, status });
}

function unknownTask(field: string, owner: string, known: string[]): ApiError {
  const named = known
    .slice(0, MAX_TASKS_NAMED)
    .map((id) => `"${id}"`)
    .join(", ");
  return invalidField(
    field,
    `${field} names an unknown task. ${owner} has ${named}${known.length > MAX_TASKS_NAMED ? " and more" : ""}.`,
  );
}

function requireBuild(id: string | null | undefined): Build {
  const defaults = REGISTRY.defaults();
  const build = defaults.find(({ identity }) => identity.id === id);
  if (build) return build;
  const known = defaults.map(({ identity }) => identity.id).join(", ");
  const general = `${id ? "Unknown" : "Missing"} scenario_id. This lab has ${known}.`;
  throw invalidField("scenario_id", REGISTRY.explainAbsence(id ?? "") ?? general);
}

/** The scenario that a request names, on the data set that it names. */
async function openRequested(db: Database, caller: Caller, request: Request): Promise<Scenario> {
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
