import { and, eq, sql } from "drizzle-orm";
import { decideCause, type Reviews } from "../core/diagnosis/decide.ts";
import type { Bisection } from "../core/protocol/bisection.ts";
import type { CauseLabel, Diagnosis, Reading, RuleResults } from "../core/protocol/diagnosis.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { type Database, insertIf } from "./database.ts";
import { replaceFindings } from "./run-index.ts";
import { diagnosisColumns } from "./run-summary.ts";
import { bisections, judgedRules, labels, readings, runs } from "./schema.ts";

/** Replaces the model's earlier reading. Returns false if the run has no room for another, or was just deleted. */
export async function saveReading(db: Database, runId: string, reading: Reading): Promise<boolean> {
  const { model } = reading;
  const others = db.$count(readings, sql`${readings.runId} = ${runId} and ${readings.model} <> ${model}`);
  const hasRoom = sql`${db.$count(runs, eq(runs.id, runId))} = 1 and ${others} < ${LIMITS.opinions}`;
  const [saved] = await db.batch([
    insertIf(db, readings, { runId, model, reading }, hasRoom)
      .onConflictDoUpdate({ target: [readings.runId, readings.model], set: { reading } })
      .returning({ model: readings.model }),
    countReview(db, runId),
  ]);
  return saved.length > 0;
}

export async function saveLabel(db: Database, runId: string, label: CauseLabel): Promise<void> {
  await db.batch([
    insertIf(db, labels, { runId, label }, sql`${db.$count(runs, eq(runs.id, runId))} = 1`).onConflictDoUpdate({
      target: labels.runId,
      set: { label },
    }),
    countReview(db, runId),
  ]);
}

export async function saveJudgedRules(db: Database, runId: string, results: RuleResults): Promise<void> {
  await db.batch([
    insertIf(db, judgedRules, { runId, results }, sql`${db.$count(runs, eq(runs.id, runId))} = 1`).onConflictDoUpdate({
      target: judgedRules.runId,
      set: { results },
    }),
    countReview(db, runId),
  ]);
}

export async function saveBisection(db: Database, runId: string, bisection: Bisection): Promise<void> {
  await db.batch([
    insertIf(db, bisections, { runId, bisection }, sql`${db.$count(runs, eq(runs.id, runId))} = 1`).onConflictDoUpdate({
      target: bisections.runId,
      set: { bisection },
    }),
    countReview(db, runId),
  ]);
}

export async function deleteLabel(db: Database, runId: string): Promise<void> {
  await db.batch([db.delete(labels).where(eq(labels.runId, runId)), countReview(db, runId)]);
}

/** Reads a run's reviews, and their revision, in one transaction. */
export async function readReviews(db: Database, runId: string): Promise<Reviews & { revision: number | null }> {
  const [[run], read] = await db.batch([
    db
      .select({
        revision: runs.reviewRevision,
        label: labels.label,
        judged: judgedRules.results,
        bisection: bisections.bisection,
      })
      .from(runs)
      .leftJoin(labels, eq(labels.runId, runs.id))
      .leftJoin(judgedRules, eq(judgedRules.runId, runs.id))
      .leftJoin(bisections, eq(bisections.runId, runs.id))
      .where(eq(runs.id, runId)),
    db.select({ reading: readings.reading }).from(readings).where(eq(readings.runId, runId)).orderBy(readings.model),
  ]);
  return {
    revision: run?.revision ?? null,
    label: run?.label ?? undefined,
    judgedRules: run?.judged ?? undefined,
    bisection: run?.bisection ?? undefined,
    readings: read.map((row) => row.reading),
  };
}

/**
 * Decides the cause from the rules' diagnosis and the stored reviews, and copies it to the run's row. If a review is
 * written meanwhile, the row is left to that review's writer, who calls this next.
 */
export async function settleCause(db: Database, runId: string, byRules: Diagnosis): Promise<void> {
  const { revision, ...reviews } = await readReviews(db, runId);
  await db.batch([
    db
      .update(runs)
      .set(diagnosisColumns(decideCause(byRules, reviews)))
      .where(and(eq(runs.id, runId), sql`${runs.reviewRevision} is ${revision}`)),
    ...replaceFindings(db, runId),
  ]);
}

function countReview(db: Database, runId: string) {
  return db
    .update(runs)
    .set({ reviewRevision: sql`coalesce(${runs.reviewRevision}, 0) + 1` })
    .where(eq(runs.id, runId));
}
