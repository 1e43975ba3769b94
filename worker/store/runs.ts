import { and, eq, exists, gt, isNull, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Retry } from "../../durable/command.ts";
import type { Database } from "../../migrations/database.ts";
import type { RunRow } from "../../migrations/run-row.ts";
import { apiKeys, notes, runRetries, runs, traceChunks } from "../../migrations/schema.ts";
import { timestamp } from "../../protocol/fields.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ACTIVE } from "../../protocol/outcome.ts";
import type { RunQuery, StartRequest } from "../../protocol/run.ts";
import type { Scenario } from "../../scenarios/scenario.ts";
import ENVIRONMENT from "../environment.generated.json" with { type: "json" };
import type { Caller, KeyCaller } from "../http/access.ts";
import { createOnce } from "./create-once.ts";
import { newId, now } from "./ids.ts";
import { type Page, page } from "./paging.ts";

/** A literal, since SQLite does not match a bound value to a partial index. */
export const IS_ACTIVE: SQL = sql`${runs.status} = 'active'`;

/**
 * Undefined when the key has just been revoked. The check is part of the insert, so a revocation that races it either
 * stops the run from starting or finds its row.
 */
export function createRun(
  db: Database,
  caller: KeyCaller,
  scenario: Scenario,
  request: StartRequest,
  retry: Retry | null,
): Promise<RunRow | undefined> {
  const startedMs = Date.now();
  const row: typeof runs.$inferInsert = {
    id: newId("run"),
    accountId: caller.accountId,
    keyId: caller.keyId,
    scenarioId: scenario.identity.id,
    scenarioRevision: scenario.identity.revision,
    scenarioBuild: scenario.identity.build,
    environment: ENVIRONMENT,
    inputs: scenario.defaultInputs,
    participantCode: request.participant_code,
    episodeKind: request.episode_kind ?? "initial",
    agentMetadata: request.agent_metadata ?? {},
    configLabel: request.agent_metadata?.config_label,
    settings: request.settings ?? {},
    origin: "live",
    startedAt: timestamp(startedMs),
    expiresAt: timestamp(startedMs + LIMITS.retentionMs),
    status: "active",
    outcome: ACTIVE,
    actionCount: 0,
  };
  const keyStands = db
    .select({ id: apiKeys.id })
    .from(apiKeys)
    .where(and(eq(apiKeys.id, caller.keyId), isNull(apiKeys.revokedAt)));
  return createOnce(db, runs, row, retry, exists(keyStands));
}

export async function findRunRow(db: Database, caller: Caller, id: string): Promise<RunRow | undefined> {
  const [row] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.id, id), visibleTo(caller)));
  return row;
}

export function listRunRows(db: Database, caller: Caller, query: RunQuery): Promise<Page<RunRow>> {
  const matches = (column: SQLiteColumn, value: string | undefined) =>
    value === undefined ? undefined : eq(column, value);
  const filter = and(
    visibleTo(caller),
    matches(runs.scenarioId, query.scenario_id),
    matches(runs.status, query.status),
    matches(runs.trialSetId, query.trial_set_id),
    matches(runs.participantCode, query.participant_code),
    matches(runs.configLabel, query.config_label),
  );
  const by = { time: runs.startedAt, id: runs.id, timeOf: (row: RunRow) => row.startedAt };
  return page(query, by, ({ after, order, limit }) =>
    db
      .select()
      .from(runs)
      .where(and(filter, after))
      .orderBy(...order)
      .limit(limit),
  );
}

/** Includes runs that have ended in their objects and are waiting to be handed over. */
export async function activeRunIds(db: Database, keyId: string): Promise<string[]> {
  const rows = await db
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.keyId, keyId), IS_ACTIVE));
  return rows.map(({ id }) => id);
}

export async function deleteRun(db: Database, id: string): Promise<void> {
  await db.batch([
    db.delete(notes).where(eq(notes.runId, id)),
    db.delete(runRetries).where(eq(runRetries.runId, id)),
    db.delete(traceChunks).where(eq(traceChunks.runId, id)),
    db.delete(runs).where(eq(runs.id, id)),
  ]);
}

/** A key sees the runs that it started, and a session all of its account's, until they expire. */
function visibleTo(caller: Caller): SQL | undefined {
  const owned = caller.kind === "key" ? eq(runs.keyId, caller.keyId) : eq(runs.accountId, caller.accountId);
  return and(owned, gt(runs.expiresAt, now()));
}
