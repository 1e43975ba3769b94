import { inheritedRequests } from "../durable/fork.ts";
import { connect } from "../migrations/database.ts";
import { timestamp } from "../protocol/fields.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { ForkPoint, Provenance, StartRequest } from "../protocol/run.ts";
import { actionsOf } from "../protocol/trace.ts";
import { currentScenario, SCENARIOS } from "../scenarios/registry.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Env } from "./env.ts";
import { readIntactTrace } from "./evidence.ts";
import { episodeOf, findRun, requireEnded } from "./find-run.ts";
import type { Caller } from "./http/access.ts";
import { ApiError, invalidField } from "./http/errors.ts";
import { findRunRow } from "./store/runs.ts";
import { requireTrialSet } from "./store/trial-sets.ts";

/** What a start request comes to, once its trial set or its parent has had its say. */
export interface StartPlan
  extends Omit<Provenance, "id" | "schema_version" | "protocol_version" | "environment" | "task_id"> {
  /** The requests that a fork takes over. */
  inherited: string[];
}

export async function planStart(env: Env, caller: Caller, request: StartRequest): Promise<StartPlan> {
  const { trial_set_id, fork_of, trial } = request;
  if (trial_set_id && fork_of)
    throw invalidField("fork_of", "A fork never counts in a trial set. Leave out one of the two.");
  if (!trial_set_id && typeof trial === "number") throw invalidField("trial", "A trial needs a trial_set_id.");

  const startedMs = Date.now();
  const own = {
    participant_code: request.participant_code ?? null,
    episode_kind: request.episode_kind ?? "initial",
    agent_metadata: request.agent_metadata ?? {},
    settings: request.settings ?? {},
    origin: "live",
    trial_set_id: null,
    trial: null,
    fork_of: null,
    inherited: [],
    started_at: timestamp(startedMs),
    expires_at: timestamp(startedMs + LIMITS.retentionMs),
  } satisfies Partial<StartPlan>;
  const given = trial_set_id
    ? await fromTrialSet(env, caller, trial_set_id, request)
    : fork_of
      ? await fromParent(env, caller, fork_of)
      : fromScenario(request);

  const plan = { ...own, ...given };
  const fixed = { scenario_id: plan.scenario.id, ...plan.deterministic_inputs };
  for (const field of ["scenario_id", "task_id", "max_actions"] as const) {
    if ((request[field] ?? fixed[field]) === fixed[field]) continue;
    throw invalidField(
      field,
      `The ${fork_of ? "forked run" : "trial set"} has ${field} ${fixed[field]}. Send that, or leave it out.`,
    );
  }
  return plan;
}

type Given = Pick<StartPlan, "scenario" | "deterministic_inputs"> & Partial<StartPlan>;

export function requireScenario(id: string | null | undefined): Scenario {
  const scenario = id ? currentScenario(id) : undefined;
  if (scenario) return scenario;
  const known = SCENARIOS.map(({ identity }) => identity.id).join(", ");
  throw invalidField("scenario_id", `${id ? "Unknown" : "Missing"} scenario_id. This lab has ${known}.`);
}

const TASKS_NAMED = 10;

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

function fromScenario({ scenario_id, task_id, max_actions }: StartRequest): Given {
  const { identity, taskIds, defaultInputs } = requireScenario(scenario_id);
  if (task_id && !taskIds.includes(task_id)) throw unknownTask("task_id", identity.id, taskIds);
  return {
    scenario: identity,
    deterministic_inputs: {
      task_id: task_id ?? defaultInputs.task_id,
      max_actions: max_actions ?? defaultInputs.max_actions,
    },
  };
}

async function fromTrialSet(env: Env, caller: Caller, id: string, request: StartRequest): Promise<Given> {
  const set = await requireTrialSet(connect(env.DB), caller, id);
  const { task_id, trial } = request;
  if (!task_id) throw invalidField("task_id", "A run in a trial set needs a task_id.");
  if (!set.task_ids.includes(task_id)) throw unknownTask("task_id", "The trial set", set.task_ids);
  if (typeof trial !== "number" || trial >= set.trials)
    throw invalidField("trial", `A run in this trial set needs a trial from 0 to ${set.trials - 1}.`);
  return {
    scenario: set.scenario,
    deterministic_inputs: { task_id, max_actions: set.max_actions },
    agent_metadata: { ...request.agent_metadata, ...set.agent_metadata },
    settings: { ...request.settings, ...set.settings },
    origin: set.origin,
    trial_set_id: set.id,
    trial,
    expires_at: set.expires_at,
  };
}

async function fromParent(env: Env, caller: Caller, fork_of: ForkPoint): Promise<Given> {
  const parent = await findRun(env, caller, fork_of.run_id);
  requireEnded(parent.run, "A fork");
  const trace = await readIntactTrace(parent);
  const last = actionsOf(trace).filter(({ outcome }) => outcome.status === "active").length + 1;
  if (fork_of.action_sequence > last) {
    throw invalidField(
      "fork_of.action_sequence",
      `This run can be forked at an action from 1 to ${last}. After that it had ended.`,
    );
  }
  if (parent.held) await requireHandedOver(env, caller, fork_of.run_id);

  const { scenario, deterministic_inputs, expires_at } = parent.run;
  return {
    scenario,
    deterministic_inputs,
    origin: "fork",
    fork_of,
    inherited: inheritedRequests(trace, fork_of),
    expires_at,
  };
}

/** The fork's object reads its parent from D1. */
async function requireHandedOver(env: Env, caller: Caller, runId: string): Promise<void> {
  await episodeOf(env, runId).settle();
  if ((await findRunRow(connect(env.DB), caller, runId))?.status === "active") {
    throw new ApiError("service_unavailable", "The run's trace is still being stored. Try again shortly.");
  }
}
