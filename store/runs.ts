import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Retry } from "../core/episode/command.ts";
import { ACTIVE } from "../core/protocol/outcome.ts";
import ENVIRONMENT from "../worker/environment.generated.json" with { type: "json" };
import type { Caller, KeyCaller } from "../worker/http/access.ts";
import type { StartPlan } from "../worker/start-plan.ts";
import { createOnce } from "./create-once.ts";
import type { Database } from "./database.ts";
import { hasDataset } from "./datasets.ts";
import { newId } from "./ids.ts";
import type { RunRow } from "./run-row.ts";
import { apiKeys, HOLDS_ITS_SLOT, runs, trialSets } from "./schema.ts";
import { isKept, visibleTo } from "./visible.ts";

/** A literal, since SQLite does not match a bound value to a partial index. */
export const IS_ACTIVE: SQL = sql`${runs.status} = 'active'`;

/**
 * Undefined when the trial's slot is held, a quota is reached, or the key, the set, the parent or the data set has
 * just gone. These checks are part of the insert, so a revocation or a deletion that races it either stops the run or
 * finds its row.
 */
export function createRun(
  db: Database,
  caller: KeyCaller,
  plan: StartPlan,
  retry: Retry | null,
  withinQuotas: SQL | undefined,
): Promise<RunRow | undefined> {
  const row: typeof runs.$inferInsert = {
    id: newId("run"),
    accountId: caller.accountId,
    keyId: caller.keyId,
    scenarioId: plan.scenario.id,
    scenarioRevision: plan.scenario.revision,
    scenarioBuild: plan.scenario.build,
    environment: ENVIRONMENT,
    taskId: plan.deterministic_inputs.task_id,
    maxActions: plan.deterministic_inputs.max_actions,
    dataset: plan.deterministic_inputs.dataset,
    split: plan.deterministic_inputs.split,
    user: plan.deterministic_inputs.user,
    reservedTokens: plan.reservedTokens,
    participantCode: plan.participant_code,
    episodeKind: plan.episode_kind,
    agentMetadata: plan.agent_metadata,
    configLabel: plan.agent_metadata.config_label,
    settings: plan.settings,
    origin: plan.origin,
    trialSetId: plan.trial_set_id,
    trial: plan.trial,
    parentId: plan.fork_of?.run_id,
    forkedAt: plan.fork_of?.action_sequence,
    startedAt: plan.started_at,
    expiresAt: plan.expires_at,
    status: "active",
    outcome: ACTIVE,
    actionCount: plan.inherited.length,
  };
  const guards = [
    db.$count(apiKeys, and(eq(apiKeys.id, caller.keyId), isNull(apiKeys.revokedAt))),
    plan.trial_set_id && db.$count(trialSets, and(eq(trialSets.id, plan.trial_set_id), isKept(trialSets))),
    plan.fork_of && db.$count(runs, and(eq(runs.id, plan.fork_of.run_id), isKept(runs))),
    hasDataset(db, caller.accountId, plan.deterministic_inputs.dataset),
    withinQuotas,
  ];
  return createOnce(db, runs, row, retry, and(...guards.map((guard) => guard || undefined)));
}

export async function findSlotHolder(
  db: Database,
  { trial_set_id, trial, deterministic_inputs }: StartPlan,
): Promise<RunRow | undefined> {
  if (trial_set_id === null || trial === null) return undefined;
  const slot = and(
    eq(runs.trialSetId, trial_set_id),
    eq(runs.taskId, deterministic_inputs.task_id),
    eq(runs.trial, trial),
  );
  const [holder] = await db.select().from(runs).where(and(slot, HOLDS_ITS_SLOT));
  return holder;
}

export async function findRunRow(db: Database, caller: Caller, id: string): Promise<RunRow | undefined> {
  const [row] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.id, id), visibleTo(caller, runs)));
  return row;
}

/** Includes runs that have ended in their objects and are waiting to be handed over. */
export async function activeRunIds(db: Database, keyId: string): Promise<string[]> {
  const rows = await db
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.keyId, keyId), IS_ACTIVE));
  return rows.map(({ id }) => id);
}
