import { and, eq, gte, inArray, notExists, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { type Enrolled, judgeStudy, pickCohort } from "../core/analysis/study.ts";
import { ApiError, invalidField } from "../core/protocol/api-error.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { BUILT_IN_PROVIDER, CONCIERGE_CLIENT } from "../core/protocol/run.ts";
import {
  OUTCOMES,
  type ParticipantChange,
  type ParticipantRecord,
  RECRUITMENT,
  type Study,
} from "../core/protocol/study.ts";
import { createOnce } from "./create-once.ts";
import type { Database } from "./database.ts";
import { newId, now } from "./ids.ts";
import { deletedStudyRuns, participants, runs } from "./schema.ts";

/**
 * Joins a participant to the runs that count in the study. A run that expired before the code was recorded does not.
 */
const countsInStudy = (scenarioId: string) =>
  and(
    eq(runs.accountId, participants.accountId),
    eq(runs.participantCode, participants.code),
    gte(runs.expiresAt, participants.created_at),
    // The unary plus leaves the index by participant as the only one to use.
    sql`+${runs.scenarioId} = ${scenarioId}`,
    eq(runs.origin, "live"),
    sql`+${runs.verdict} in ('passed', 'failed')`,
    sql`${runs.agentMetadata} ->> 'provider' is not ${BUILT_IN_PROVIDER}`,
    sql`${runs.agentMetadata} ->> 'client_name' is not ${CONCIERGE_CLIENT}`,
  );

/**
 * Reads the study, and fixes the cohort the first time that enough participants are eligible. Doing
 * that on a read is safe because runs only add to eligibility and carry their own times, provided
 * that every change to a participant reads the study first.
 */
export async function readStudy(db: Database, accountId: string, scenarioId: string): Promise<Study> {
  const enrolled = await readEnrolled(db, accountId, scenarioId);
  const cohort = enrolled.some(({ record }) => record.in_cohort) ? null : pickCohort(enrolled);
  if (!cohort) return judgeStudy(enrolled, Date.now());

  const members = and(eq(participants.accountId, accountId), eq(participants.in_cohort, true));
  const picked = inArray(participants.id, cohort);
  const stillOpen = notExists(db.select({ id: participants.id }).from(participants).where(members));
  const allThere = sql`${db.$count(participants, picked)} = ${cohort.length}`;
  await db
    .update(participants)
    .set({ in_cohort: true })
    .where(and(picked, stillOpen, allThere));
  return readStudy(db, accountId, scenarioId);
}

export async function addParticipant(
  db: Database,
  accountId: string,
  code: string,
  retry: Retry | null,
): Promise<void> {
  const own = eq(participants.accountId, accountId);
  const sameCodeCount = db.$count(participants, and(own, sql`${participants.code} = ${code} collate nocase`));
  const hasRoom = sql`${sameCodeCount} = 0 and ${db.$count(participants, own)} < ${LIMITS.participants}`;
  const values = { id: newId("participant"), accountId, code, created_at: now(), in_cohort: false };
  if (await createOnce(db, participants, values, retry, hasRoom)) return;
  throw invalidField(
    "code",
    (await sameCodeCount) > 0
      ? "The study has that code already, or one that differs only in letter case."
      : `A study holds at most ${LIMITS.participants} participants.`,
  );
}

export async function changeParticipant(db: Database, id: string, change: ParticipantChange): Promise<void> {
  // A step that is marked again keeps its first time.
  const steps = RECRUITMENT.filter((step) => step in change).map((step) => [
    `${step}_at`,
    change[step] ? sql`coalesce(${participants[`${step}_at`]}, ${now()})` : null,
  ]);
  const answers = OUTCOMES.filter((outcome) => outcome in change).map((outcome) => [outcome, change[outcome]]);
  if (steps.length + answers.length === 0) return;
  await db
    .update(participants)
    .set(Object.fromEntries([...steps, ...answers]))
    .where(eq(participants.id, id));
}

export async function removeParticipant(db: Database, id: string): Promise<void> {
  const removable = and(eq(participants.id, id), eq(participants.in_cohort, false));
  const removableId = db.select({ id: participants.id }).from(participants).where(removable);
  const [, removed] = await db.batch([
    db.delete(deletedStudyRuns).where(inArray(deletedStudyRuns.participantId, removableId)),
    db.delete(participants).where(removable).returning({ id: participants.id }),
  ]);
  if (removed.length === 0) {
    throw new ApiError("cohort_fixed", "The cohort is fixed, so a member cannot be removed. Mark it as withdrawn.");
  }
}

/**
 * Preserves the study's counts of runs that are being deleted. Put it in the deleting batch, so that each counts once.
 */
export function keepStudyCounts(db: Database, deleted: SQL, scenarioId: string): BatchItem<"sqlite"> {
  return db.insert(deletedStudyRuns).select(countingRuns(db, [runs, participants], deleted, scenarioId));
}

/** A cross join makes SQLite start from the first table, which is the one that `which` narrows. */
function countingRuns(db: Database, [first, second]: [SQLiteTable, SQLiteTable], which: SQL, scenarioId: string) {
  return db
    .select({
      participantId: sql<string>`${participants.id}`.as("participant_id"),
      episodeKind: runs.episodeKind,
      endedAt: sql<string>`${runs.endedAt}`.as("ended_at"),
    })
    .from(first)
    .crossJoin(second)
    .where(and(which, countsInStudy(scenarioId)));
}

async function readEnrolled(db: Database, accountId: string, scenarioId: string): Promise<Enrolled[]> {
  const own = eq(participants.accountId, accountId);
  const ownIds = db.select({ id: participants.id }).from(participants).where(own);
  // These reads share a transaction, or a run that is deleted between them would be counted twice.
  const [rows, stored, deleted] = await db.batch([
    db.select().from(participants).where(own).orderBy(participants.created_at, sql`rowid`),
    countingRuns(db, [participants, runs], own, scenarioId),
    db.select().from(deletedStudyRuns).where(inArray(deletedStudyRuns.participantId, ownIds)),
  ]);
  const runsOf = Map.groupBy([...stored, ...deleted], ({ participantId }) => participantId);
  return rows.map(({ accountId: _account, retryKey: _key, retryBodyHash: _hash, ...record }) => {
    const ends = (kind: string) =>
      (runsOf.get(record.id) ?? []).flatMap((run) => (run.episodeKind === kind ? run.endedAt : [])).sort();
    return { record: record satisfies ParticipantRecord, runEnds: { initial: ends("initial"), rerun: ends("rerun") } };
  });
}
