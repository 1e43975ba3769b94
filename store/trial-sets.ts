import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import { reportedOwner } from "../core/analysis/blame.ts";
import type { RunSummary } from "../core/analysis/report.ts";
import { ApiError } from "../core/protocol/api-error.ts";
import { timestamp } from "../core/protocol/fields.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { recordedVerdictOf } from "../core/protocol/recorded-verdict.ts";
import { secondsOf } from "../core/protocol/run.ts";
import type { TrialSetQuery } from "../core/protocol/trial-set.ts";
import { FAULTY_TASK_LABEL, type TrialSet, type TrialSetChange } from "../core/protocol/trial-set.ts";
import { NO_USAGE } from "../core/protocol/usage.ts";
import type { Caller, KeyCaller } from "./caller.ts";
import { createOnce } from "./create-once.ts";
import type { Database } from "./database.ts";
import { hasDataset } from "./datasets.ts";
import { newId, now } from "./ids.ts";
import { type Page, page } from "./paging.ts";
import { notes, runs, trialSets } from "./schema.ts";
import { visibleTo } from "./visible.ts";

export type NewTrialSet = Omit<TrialSet, "id" | "scenario_id" | "created_at" | "expires_at">;

/** Returns undefined if there is no room or the data set was just deleted. A repeated request still gets its set. */
export async function createTrialSet(
  db: Database,
  caller: KeyCaller,
  set: NewTrialSet,
  retry: Retry | null,
  hasRoom: boolean,
): Promise<TrialSet | undefined> {
  const createdMs = Date.now();
  const values = {
    id: newId("set"),
    accountId: caller.accountId,
    keyId: caller.keyId,
    label: set.label,
    scenario: set.scenario,
    trials: set.trials,
    taskIds: set.task_ids,
    taskTrials: set.task_trials,
    maxActions: set.max_actions,
    dataset: set.dataset,
    split: set.split,
    user: set.user,
    rules: set.rules,
    stress: set.stress,
    agentMetadata: set.agent_metadata,
    settings: set.settings,
    origin: set.origin,
    budget: set.budget,
    instructions: set.instructions,
    variation: set.variation,
    variationId: set.variation?.id,
    createdAt: timestamp(createdMs),
    expiresAt: timestamp(createdMs + LIMITS.retentionMs),
  };
  if (retry) {
    // The Idempotency-Key of a set that has expired is free again.
    await db
      .update(trialSets)
      .set({ retryKey: null })
      .where(and(eq(trialSets.retryKey, retry.key), lte(trialSets.expiresAt, now())));
  }
  const row = await createOnce(
    db,
    trialSets,
    values,
    retry,
    hasRoom ? hasDataset(db, caller.accountId, set.dataset) : sql`false`,
  );
  return row && setFromRow(row);
}

export async function requireTrialSet(db: Database, caller: Caller, id: string): Promise<TrialSet> {
  const [row] = await db
    .select()
    .from(trialSets)
    .where(and(eq(trialSets.id, id), visibleTo(caller, trialSets)));
  if (row) return setFromRow(row);
  throw new ApiError(
    "trial_set_not_found",
    "There is no such trial set. A set lasts 45 days, and only its account and the key that made it can see it.",
  );
}

/** The sets of a variation that the caller can see, in order. */
export async function setsOfVariation(db: Database, caller: Caller, variationId: string): Promise<TrialSet[]> {
  const rows = await db
    .select()
    .from(trialSets)
    .where(
      and(
        eq(trialSets.accountId, caller.accountId),
        eq(trialSets.variationId, variationId),
        visibleTo(caller, trialSets),
      ),
    )
    .limit(LIMITS.variationSets);
  return rows.map(setFromRow).sort((a, b) => Number(a.variation?.position) - Number(b.variation?.position));
}

export async function changeTrialSet(db: Database, id: string, change: TrialSetChange): Promise<void> {
  await db.update(trialSets).set(change).where(eq(trialSets.id, id));
}

export function listTrialSets(db: Database, caller: Caller, query: TrialSetQuery): Promise<Page<TrialSet>> {
  const by = { time: trialSets.createdAt, id: trialSets.id, timeOf: (set: TrialSet) => set.created_at };
  const own = query.made_by && caller.kind === "key" ? eq(trialSets.keyId, caller.keyId) : undefined;
  return page(query, by, async ({ after, order, limit }) => {
    const rows = await db
      .select()
      .from(trialSets)
      .where(and(visibleTo(caller, trialSets), own, after))
      .orderBy(...order)
      .limit(limit);
    return rows.map((row) => setFromRow({ ...row, instructions: null }));
  });
}

/** Summarises all the runs of a set, oldest first. */
export async function runSummaries(db: Database, setId: string): Promise<RunSummary[]> {
  const { id, taskId, trial, verdict, outcome, causeCode, causeAction, actionCount, startedAt, endedAt, usage } = runs;
  const rows = await db
    .select({
      agentName: sql<string | null>`${runs.agentMetadata} ->> 'agent_name'`,
      judge: sql<string | null>`${runs.environment} ->> 'judge'`,
      userScript: sql<string | null>`${runs.environment} ->> 'user_script'`,
      recordedSeconds: sql<string | null>`${runs.settings} ->> 'recorded_seconds'`,
      recordedVerdict: sql<string | null>`${runs.settings} ->> 'recorded_verdict'`,
      origin: runs.origin,
      id,
      taskId,
      trial,
      verdict,
      outcome,
      causeCode,
      causeAction,
      causeOwner: runs.causeOwner,
      causeConfidence: runs.causeConfidence,
      decidedBy: runs.decidedBy,
      fix: runs.fix,
      readingsSummary: runs.readingsSummary,
      actionCount,
      startedAt,
      endedAt,
      usage,
      userUsage: runs.userUsage,
      judgeUsage: runs.judgeUsage,
      policyCodes: runs.policyCodes,
      findingCodes: runs.findingCodes,
      uncheckedRules: runs.uncheckedRules,
      cutOffReplies: runs.cutOffReplies,
    })
    .from(runs)
    .where(eq(runs.trialSetId, setId))
    .orderBy(runs.startedAt);
  return rows.map((row) => ({
    task_id: row.taskId,
    trial: row.trial ?? 0,
    run_id: row.id,
    verdict: row.verdict,
    ...recordedVerdictOf(row.origin, row.recordedVerdict),
    reason: row.outcome.reason,
    cause: row.causeCode,
    cause_action_sequence: row.causeAction,
    owner: reportedOwner(row.causeOwner, row.causeConfidence),
    decided_by: row.decidedBy ?? undefined,
    fix: row.fix && row.causeOwner && { ...row.fix, owner: row.causeOwner },
    read: row.readingsSummary,
    actions: row.endedAt ? row.actionCount : null,
    seconds: secondsOf({ origin: row.origin, started_at: row.startedAt, ended_at: row.endedAt }, row.recordedSeconds),
    agent_name: row.agentName,
    judge: row.judge,
    user_script: row.userScript,
    usage: row.usage ?? NO_USAGE,
    user_usage: row.userUsage ?? NO_USAGE,
    judge_usage: row.judgeUsage ?? NO_USAGE,
    policy_codes: row.policyCodes ?? [],
    finding_codes: row.findingCodes ?? [],
    unchecked_rules: row.uncheckedRules ?? [],
    detail: row.outcome.detail ?? null,
    cut_off_replies: row.cutOffReplies ?? 0,
  }));
}

export async function faultyTaskIds(db: Database, setId: string): Promise<string[]> {
  const rows = await db
    .selectDistinct({ taskId: runs.taskId })
    .from(runs)
    .innerJoin(notes, eq(notes.runId, runs.id))
    .where(and(eq(runs.trialSetId, setId), eq(notes.label, FAULTY_TASK_LABEL)));
  return rows.map(({ taskId }) => taskId);
}

export const HAS_NO_RUNS: SQL = sql`not exists (select 1 from ${runs} where ${runs}.trial_set_id = ${trialSets}.id)`;

export async function deleteEmptySet(db: Database, id: string): Promise<void> {
  await db.delete(trialSets).where(and(eq(trialSets.id, id), HAS_NO_RUNS));
}

function setFromRow(row: typeof trialSets.$inferSelect): TrialSet {
  return {
    id: row.id,
    label: row.label,
    scenario_id: row.scenario.id,
    scenario: row.scenario,
    trials: row.trials,
    task_ids: row.taskIds,
    ...(row.taskTrials && { task_trials: row.taskTrials }),
    max_actions: row.maxActions,
    dataset: row.dataset,
    split: row.split,
    user: row.user,
    ...(row.rules && { rules: row.rules }),
    ...(row.stress && { stress: row.stress }),
    agent_metadata: row.agentMetadata,
    settings: row.settings,
    origin: row.origin,
    ...(row.budget && { budget: row.budget }),
    ...(row.variation && { variation: row.variation }),
    ...(row.instructions !== null && { instructions: row.instructions }),
    created_at: row.createdAt,
    expires_at: row.expiresAt,
  };
}
