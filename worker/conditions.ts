import { findRulesFault } from "../core/diagnosis/rules/fit.ts";
import type { UserScript } from "../core/episode/capabilities.ts";
import { type Scenario, taskIdsOf } from "../core/episode/scenario.ts";
import { invalidField } from "../core/protocol/api-error.ts";
import type { Rule } from "../core/protocol/rules.ts";
import { type DeterministicInputs, inputsOf, type StartRequest } from "../core/protocol/run.ts";
import type { TrialSet, TrialSetRequest } from "../core/protocol/trial-set.ts";
import { isSimulated, type User } from "../core/protocol/user.ts";
import { isOffered, offeredModels } from "../models/offer.ts";
import { LOG_NOT_PLAYABLE } from "../scenarios/logs/wire.ts";
import { REGISTRY } from "../scenarios/registry.ts";
import type { Caller } from "../store/caller.ts";
import { connect, type Database } from "../store/database.ts";
import { loadScenario } from "../store/load-scenario.ts";
import type { Env } from "./env.ts";
import { userAskedFor } from "./persona.ts";
import { openRequested } from "./requested-scenario.ts";
import { byPosition, unknownTask } from "./slots.ts";
import { planStress } from "./stress.ts";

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
