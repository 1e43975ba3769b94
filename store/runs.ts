import { and, eq, isNotNull, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import { type InheritedRequest, inheritedRequests } from "../core/episode/fork.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { ACTIVE } from "../core/protocol/outcome.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import type { ForkPoint, Run } from "../core/protocol/run.ts";
import type { TraceEntry } from "../core/protocol/trace.ts";
import { tokensLeft } from "./budget.ts";
import type { Caller, KeyCaller } from "./caller.ts";
import { createOnce } from "./create-once.ts";
import { among, type Database } from "./database.ts";
import { hasDataset } from "./datasets.ts";
import { newId, now } from "./ids.ts";
import { type PlannedProvenance, provenanceColumns, type RunRow, runFromRow } from "./run-row.ts";
import { apiKeys, HOLDS_ITS_SLOT, runs, trialSets } from "./schema.ts";
import { readTrace } from "./traces.ts";
import { activeRuns } from "./usage.ts";
import { isKept, visibleTo } from "./visible.ts";

/** A run that is about to be stored. */
export interface NewRun extends PlannedProvenance {
  /** The requests that a fork takes over. */
  inherited: InheritedRequest[];
  /** The tokens of the account's model budget that the run reserves while it is active. */
  reservedTokens: number;
}

/** An account's limits. They are checked inside a run's insert, so concurrent starts cannot exceed them. */
export interface StartLimits {
  activeRuns: number;
  tokensPerMonth: number;
}

/** The status is a literal, since SQLite does not match a bound value to a partial index. */
export const IS_ACTIVE: SQL = sql`${runs.status} = 'active'`;

/**
 * Returns undefined when the trial's slot is taken, a quota is reached, or the key, the set, the
 * parent or the data set has just gone. These checks are part of the insert, so a concurrent
 * revocation or deletion either stops the run or finds its row.
 */
export function createRun(
  db: Database,
  caller: KeyCaller,
  plan: NewRun,
  retry: Retry | null,
  { activeRuns: maxActive, tokensPerMonth }: StartLimits,
): Promise<RunRow | undefined> {
  const row: typeof runs.$inferInsert = {
    ...provenanceColumns(newId("run"), caller, plan),
    reservedTokens: plan.reservedTokens,
    status: "active",
    outcome: ACTIVE,
    actionCount: plan.inherited.length,
  };
  const guards = [
    mayJoin(caller, plan),
    plan.fork_of && db.$count(runs, and(eq(runs.id, plan.fork_of.run_id), isKept(runs))),
    hasDataset(db, caller.accountId, plan.deterministic_inputs.dataset),
    sql`${activeRuns(caller.accountId)} < ${maxActive}`,
    plan.reservedTokens > 0 && sql`${tokensLeft(caller.accountId, tokensPerMonth)} >= ${plan.reservedTokens}`,
  ];
  return createOnce(db, runs, row, retry, and(...guards.map((guard) => guard || undefined)));
}

/** A guard for a run's insert: its key has not been revoked, and its set, if it has one, has not been deleted. */
export function mayJoin({ keyId }: KeyCaller, { trial_set_id }: Pick<Run, "trial_set_id">): SQL {
  const hasKey = sql`exists (select 1 from ${apiKeys} where ${and(eq(apiKeys.id, keyId), isNull(apiKeys.revokedAt))})`;
  if (!trial_set_id) return hasKey;
  return sql`${hasKey} and exists (select 1 from ${trialSets} where ${and(eq(trialSets.id, trial_set_id), isKept(trialSets))})`;
}

export async function findSlotHolder(
  db: Database,
  { trial_set_id, trial, deterministic_inputs }: NewRun,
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

/** Leaves out any that the caller cannot see. */
export function findRunRows(db: Database, caller: Caller, ids: string[]): Promise<RunRow[]> {
  // The unary plus keeps SQLite from searching by the caller's index, which could read all of its runs.
  return db
    .select()
    .from(runs)
    .where(and(among(runs.id, ids), sql`+(${visibleTo(caller, runs)})`));
}

/** The run that an object should start, with the hash of its key. Undefined once the run has ended or been deleted. */
export async function findRunToStart(db: Database, id: string): Promise<{ run: Run; keyHash: string } | undefined> {
  const [found] = await db
    .select({ row: runs, keyHash: apiKeys.secretHash })
    .from(runs)
    .innerJoin(apiKeys, eq(apiKeys.id, runs.keyId))
    .where(and(eq(runs.id, id), eq(runs.status, "active"), isNull(runs.sealedSha256), isNull(runs.deleted)));
  return found && { run: runFromRow(found.row), keyHash: found.keyHash };
}

/** The Worker checked the parent's seal before it wrote the fork's row. */
export async function readInheritedRequests(db: Database, forkOf: ForkPoint): Promise<InheritedRequest[]> {
  const traceJson = await readTrace(db, forkOf.run_id);
  if (traceJson === null) throw new Error("A fork's parent cannot be read.");
  return inheritedRequests(parseJson(traceJson) as TraceEntry[], forkOf);
}

/** Counts the active runs of all accounts. */
export function countActiveRuns(db: Database): Promise<number> {
  return db.$count(runs, IS_ACTIVE);
}

/** A random sample of the active runs that began before `startedBefore`, have expired or have lost their key. */
export function sampleRunsToRepair(
  db: Database,
  startedBefore: string,
  limit: number,
): Promise<{ id: string; revoked: boolean; expired: boolean }[]> {
  const [revoked, expired] = [isNotNull(apiKeys.revokedAt), lte(runs.expiresAt, now())];
  return db
    .select({ id: runs.id, revoked: sql`${revoked}`.mapWith(Boolean), expired: sql`${expired}`.mapWith(Boolean) })
    .from(runs)
    .innerJoin(apiKeys, eq(apiKeys.id, runs.keyId))
    .where(and(IS_ACTIVE, or(lte(runs.startedAt, startedBefore), revoked, expired)))
    .orderBy(sql`random()`)
    .limit(limit);
}
