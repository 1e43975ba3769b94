import { lastForkPoint } from "../core/analysis/fork-places.ts";
import { inheritedRequests } from "../core/episode/fork.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import { ApiError, invalidField } from "../core/protocol/api-error.ts";
import { sameJson } from "../core/protocol/canonical-json.ts";
import { timestamp } from "../core/protocol/fields.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import {
  type DeterministicInputs,
  type ForkPoint,
  inputsOf,
  type Run,
  type StartRequest,
  storedMetadata,
} from "../core/protocol/run.ts";
import { actionsOf } from "../core/protocol/trace.ts";
import { isLabTurn } from "../core/protocol/user.ts";
import { tokenLimits } from "../models/offer.ts";
import { LOG_NOT_PLAYABLE, LOG_SCENARIO } from "../scenarios/logs/wire.ts";
import { REGISTRY } from "../scenarios/registry.ts";
import type { Caller } from "../store/caller.ts";
import { connect } from "../store/database.ts";
import { loadScenario } from "../store/load-scenario.ts";
import { findRunRow, type NewRun } from "../store/runs.ts";
import { requireTrialSet } from "../store/trial-sets.ts";
import { requireOwnKey } from "../store/visible.ts";
import { chooseUser, needsJudge, planConditions, scenarioOfSet } from "./conditions.ts";
import type { Env } from "./env.ts";
import ENVIRONMENT from "./environment.generated.json" with { type: "json" };
import { readIntactTrace } from "./evidence.ts";
import { episodeOf, findRun, requireEnded } from "./find-run.ts";
import { requireSameCustomer } from "./persona.ts";
import { byPosition, requireSlot } from "./slots.ts";
import { agreesWith, seeded } from "./stress.ts";

/** Resolves a start request into the run to store. A trial set or a fork's parent overrides the request's defaults. */
export async function planStart(env: Env, caller: Caller, request: StartRequest): Promise<NewRun> {
  const { trial_set_id, fork_of, trial } = request;
  if (trial_set_id && fork_of)
    throw invalidField("fork_of", "A fork never counts in a trial set. Leave out one of the two.");
  if (!trial_set_id && typeof trial === "number") throw invalidField("trial", "A trial needs a trial_set_id.");

  const startedMs = Date.now();
  const defaults = {
    participant_code: request.participant_code ?? null,
    episode_kind: request.episode_kind ?? "initial",
    agent_metadata: storedMetadata(request.agent_metadata),
    settings: request.settings ?? {},
    origin: "live",
    trial_set_id: null,
    trial: null,
    fork_of: null,
    inherited: [],
    started_at: timestamp(startedMs),
    expires_at: timestamp(startedMs + LIMITS.retentionMs),
  } satisfies Partial<NewRun>;
  const source = trial_set_id
    ? await fromTrialSet(env, caller, trial_set_id, request)
    : fork_of
      ? await fromParent(env, caller, fork_of, request.user)
      : await fromScenario(env, caller, request);

  const plan = { ...defaults, ...source };
  const scenario = await loadScenario(connect(env.DB), REGISTRY, plan);
  const inputs = plan.deterministic_inputs;
  if (trial_set_id || fork_of) {
    const [task_id] = request.task_id ? byPosition(scenario, inputs.split ?? null, [request.task_id]) : [];
    requireAgreement({ ...request, task_id }, plan);
  }
  const environment = environmentOf(env, scenario, inputs);
  const usesModel = (inputs.user && "model" in inputs.user) || environment.judge;
  return { ...plan, environment, reservedTokens: usesModel ? tokenLimits(env).perRun : 0 };
}

/** What a run's provenance says of the lab: its release, and the script and the judge that it brings to this task. */
export function environmentOf(env: Env, scenario: Scenario, inputs: DeterministicInputs): Run["environment"] {
  const judge = needsJudge(scenario, inputs) ? env.JUDGE_MODEL : undefined;
  const script = inputs.user?.kind === "scripted" ? scenario.user?.script(inputs) : undefined;
  const domain = scenario.outsideTools?.domain;
  return {
    ...ENVIRONMENT,
    ...(script && { user_script: script.revision }),
    ...(judge && { judge }),
    ...(domain && { domain }),
  };
}

function requireAgreement(request: StartRequest, { scenario, deterministic_inputs }: PlanSource): void {
  const fixed = { scenario_id: scenario.id, scenario_build: scenario.build, ...deterministic_inputs };
  for (const field of [
    "scenario_id",
    "scenario_build",
    "task_id",
    "max_actions",
    "dataset",
    "split",
    "user",
    "rules",
    "stress",
  ] as const) {
    if (!request[field]) continue;
    if (field === "stress" ? agreesWith(request.stress ?? {}, fixed.stress) : sameJson(request[field], fixed[field]))
      continue;
    const value = JSON.stringify(fixed[field] ?? null).replace(/^"|"$/g, "");
    throw invalidField(
      field,
      `The ${request.fork_of ? "forked run" : "trial set"} has ${field} ${value}. Send that, or leave it out.`,
    );
  }
}

type PlanSource = Pick<NewRun, "scenario" | "deterministic_inputs"> & Partial<NewRun>;

async function fromScenario(env: Env, caller: Caller, request: StartRequest): Promise<PlanSource> {
  const conditions = await planConditions(env, caller, request, "task_id", (known) => [
    request.task_id ?? String(known[0]),
  ]);
  return { scenario: conditions.scenario, deterministic_inputs: inputsOf(String(conditions.task_ids[0]), conditions) };
}

async function fromTrialSet(env: Env, caller: Caller, id: string, request: StartRequest): Promise<PlanSource> {
  const set = await requireTrialSet(connect(env.DB), caller, id);
  await requireOwnKey(connect(env.DB), caller, "set", id);
  if (set.scenario_id === LOG_SCENARIO) throw invalidField("trial_set_id", LOG_NOT_PLAYABLE);
  const { task_id, trial } = requireSlot(set, await scenarioOfSet(connect(env.DB), set), request);
  // The operator may have withdrawn the model since the set was made.
  if (set.user) chooseUser(env, set.user, []);
  return {
    scenario: set.scenario,
    deterministic_inputs: inputsOf(task_id, { ...set, stress: seeded(set.stress, trial) }),
    agent_metadata: { ...storedMetadata(request.agent_metadata), ...set.agent_metadata },
    settings: { ...request.settings, ...set.settings },
    origin: set.origin,
    trial_set_id: set.id,
    trial,
    expires_at: set.expires_at,
  };
}

async function fromParent(
  env: Env,
  caller: Caller,
  fork_of: ForkPoint,
  user: StartRequest["user"],
): Promise<PlanSource> {
  const parent = await findRun(env, caller, fork_of.run_id);
  if (parent.run.scenario.id === LOG_SCENARIO) throw invalidField("fork_of", LOG_NOT_PLAYABLE);
  requireEnded(parent.run, "A fork");
  const trace = await readIntactTrace(parent);
  const last = lastForkPoint(actionsOf(trace));
  if (fork_of.action_sequence > last) {
    throw invalidField(
      "fork_of.action_sequence",
      `This run can be forked at an action from 1 to ${last}. After that it had ended.`,
    );
  }
  if (parent.inDurableObject) await requireHandedOver(env, caller, fork_of.run_id);

  const { scenario, expires_at } = parent.run;
  const deterministic_inputs = { ...parent.run.deterministic_inputs };
  requireSameCustomer(deterministic_inputs, user);
  if (deterministic_inputs.user) {
    const script = (await loadScenario(connect(env.DB), REGISTRY, parent.run)).user?.script(deterministic_inputs);
    deterministic_inputs.user = chooseUser(env, user ?? deterministic_inputs.user, [script]);
  }
  const actor = actionsOf(trace)[fork_of.action_sequence - 1]?.actor;
  if (isLabTurn(actor, deterministic_inputs.user)) {
    throw invalidField("fork_of.action_sequence", `That action is the ${actor}'s. Fork at one of the agent's.`);
  }
  return {
    scenario,
    deterministic_inputs,
    origin: "fork",
    fork_of,
    inherited: inheritedRequests(trace, fork_of),
    expires_at,
  };
}

/** A fork's Durable Object reads the parent's trace from D1, so the parent must have been handed over first. */
async function requireHandedOver(env: Env, caller: Caller, runId: string): Promise<void> {
  await episodeOf(env, runId).settle();
  if ((await findRunRow(connect(env.DB), caller, runId))?.status === "active") {
    throw new ApiError("service_unavailable", "The run's trace is still being stored. Try again shortly.");
  }
}
