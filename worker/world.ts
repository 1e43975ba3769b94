import { loadScenario, sharedDataset } from "../durable/load-scenario.ts";
import { connect, type Database } from "../migrations/database.ts";
import { isOffered, offeredModels } from "../models/offer.ts";
import { BUILT_IN } from "../protocol/dataset.ts";
import type { StartRequest } from "../protocol/run.ts";
import { inputsOf } from "../protocol/run.ts";
import type { TrialSet } from "../protocol/trial-set.ts";
import type { User } from "../protocol/user.ts";
import { currentScenarios, findDomain } from "../scenarios/registry.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import { customerService } from "../scenarios/tau/scenario.ts";
import type { Env } from "./env.ts";
import type { Caller } from "./http/access.ts";
import { type ApiError, invalidField } from "./http/errors.ts";
import { requireDataset } from "./store/datasets.ts";

const TASKS_NAMED = 10;

type Request = Pick<StartRequest, "scenario_id" | "dataset" | "split" | "user" | "max_actions">;

/** What a run or a trial set is played on, with the defaults filled in. */
export type World = Pick<TrialSet, "scenario" | "task_ids" | "max_actions" | "dataset" | "split" | "user">;

/** `pick` chooses among the split's tasks, and `field` is where the request named them. */
export async function planWorld(
  env: Env,
  caller: Caller,
  request: Request,
  field: string,
  pick: (known: string[]) => string[],
): Promise<World> {
  const scenario = await onDataset(connect(env.DB), caller, requireScenario(request.scenario_id), request);
  const { identity, dataset, defaultInputs } = scenario;
  const split = dataset ? (request.split ?? defaultInputs.split ?? null) : null;
  if (split !== null && !dataset?.splits.includes(split)) {
    throw invalidField("split", `Unknown split. This data set has ${dataset?.splits.join(", ")}.`);
  }
  const known = scenario.taskIds(split ?? undefined);
  const task_ids = pick(known);
  if (!new Set(task_ids).isSubsetOf(new Set(known))) throw unknownTask(field, identity.id, known);

  const world = {
    max_actions: request.max_actions ?? defaultInputs.max_actions,
    dataset: dataset?.id ?? null,
    split,
    user: null,
  };
  const scripted = task_ids.every((id) => scenario.user?.script(inputsOf(id, world)));
  return {
    ...world,
    scenario: identity,
    task_ids,
    user: scenario.user ? chooseUser(env, request.user, scripted) : null,
  };
}

export function chooseUser(env: Env, asked: User | null | undefined, scripted: boolean): User {
  const offered = offeredModels(env);
  const models = offered.length > 0 ? `This lab offers ${offered.join(", ")}.` : "This lab offers none.";
  const model = offered.find((id) => !id.endsWith("*"));
  const user = asked ?? (scripted ? { kind: "scripted" } : model ? { kind: "llm", model } : undefined);
  if (!user || (user.kind === "scripted" && !scripted)) {
    throw invalidField(
      "user",
      `A task here has no script, so a model must play the user: name one in user.model, or with --user-model. ${models}`,
    );
  }
  if ("model" in user && !isOffered(user.model, offered)) throw invalidField("user.model", `Unknown model. ${models}`);
  return user;
}

export function scenarioOfSet(db: Database, { scenario, dataset }: TrialSet): Promise<Scenario> {
  return loadScenario(db, { scenario, deterministic_inputs: { dataset: dataset ?? undefined } });
}

export function unknownTask(field: string, owner: string, known: string[]): ApiError {
  const named = known
    .slice(0, TASKS_NAMED)
    .map((id) => `"${id}"`)
    .join(", ");
  return invalidField(
    field,
    `${field} names an unknown task. ${owner} has ${named}${known.length > TASKS_NAMED ? " and more" : ""}.`,
  );
}

function requireScenario(id: string | null | undefined): Scenario {
  const scenario = currentScenarios().find(({ identity }) => identity.id === id);
  if (scenario) return scenario;
  const known = currentScenarios()
    .map(({ identity }) => identity.id)
    .join(", ");
  throw invalidField("scenario_id", `${id ? "Unknown" : "Missing"} scenario_id. This lab has ${known}.`);
}

async function onDataset(db: Database, caller: Caller, builtIn: Scenario, request: Request): Promise<Scenario> {
  const { id } = builtIn.identity;
  const domain = findDomain(id);
  const stray = domain ? undefined : (["dataset", "split", "user"] as const).find((field) => request[field]);
  if (stray) throw invalidField(stray, `${id} takes no ${stray}. Leave it out.`);
  if (!domain || !request.dataset || [BUILT_IN, builtIn.dataset?.id].includes(request.dataset)) return builtIn;

  // D1 is asked whose it is, since the isolate's copy may be another account's.
  const dataset = await requireDataset(db, caller.accountId, request.dataset, id);
  if (dataset.scenario_id !== id)
    throw invalidField("dataset", `That data set is for ${dataset.scenario_id}, and not for ${id}.`);
  return customerService(domain, await sharedDataset(db, dataset.id));
}
