import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Caller } from "./caller.ts";
import { among, type Database } from "./database.ts";
import { now } from "./ids.ts";
import { accounts, notes, opinions, runRetries, runs, trialSets } from "./schema.ts";
import { chargeRuns } from "./spend.ts";
import { keepStudyCounts } from "./study.ts";
import { deleteTraces } from "./traces.ts";
import { ownedBy } from "./visible.ts";

const TABLES = { run: runs, set: trialSets };

/** The runs that `which` selects, and their forks at any depth, as the table `family`. */
function family(which: SQL): SQL {
  return sql`with recursive family(id, depth) as (
    select id, 0 from ${runs} where ${which}
    union select ${runs.id}, depth + 1 from family join ${runs} on ${runs.parentId} = family.id)`;
}

/** Returns these ids and those of their forks. Forks come first, since their rows refer to their parents' rows. */
export async function withForks(db: Database, ids: string[]): Promise<string[]> {
  const rows = await db.all<{ id: string }>(
    sql`${family(among(runs.id, ids))} select id from family group by id order by max(depth) desc`,
  );
  return rows.map(({ id }) => id);
}

export async function activeAmong(db: Database, ids: string[]): Promise<string[]> {
  const rows = await db
    .select({ id: runs.id })
    .from(runs)
    .where(and(among(runs.id, ids), sql`+${runs.status} = 'active'`));
  return rows.map(({ id }) => id);
}

/**
 * Hides a run or a set, with its runs and forks, by making them expire now. It is one transaction, so a set is never
 * seen with only some of its runs. Returns the runs' ids.
 */
export async function markDeleted(db: Database, kind: keyof typeof TABLES, id: string): Promise<string[]> {
  const gone = { deleted: true, expiresAt: now() };
  const own = kind === "run" ? eq(runs.id, id) : eq(runs.trialSetId, id);
  const [marked] = await db.batch([
    db
      .update(runs)
      .set(gone)
      .where(sql`${runs.id} in (${family(own)} select id from family)`)
      .returning({ id: runs.id }),
    db.update(trialSets).set(gone).where(eq(trialSets.id, id)),
  ]);
  return marked.map((run) => run.id);
}

/** Whether the caller began to delete this and was cut off, so that sending the request again may finish it. */
export async function isHalfDeleted(
  db: Database,
  caller: Caller,
  kind: keyof typeof TABLES,
  id: string,
): Promise<boolean> {
  const table = TABLES[kind];
  return (await db.$count(table, and(eq(table.id, id), eq(table.deleted, true), ownedBy(caller, table)))) > 0;
}

/** A run of `studyScenarioId` that counts in a study goes on counting there. */
export async function deleteRunRows(db: Database, ids: string[], studyScenarioId: string): Promise<void> {
  const these = among(runs.id, ids);
  const freed = sql`(select total(${runs}.stored_bytes) from ${runs} where ${these} and +${runs}.account_id = ${accounts}.id)`;
  await db.batch([
    // An active run's actual spend is lost with its Durable Object, so it is charged its whole reservation.
    chargeRuns(db, these, sql`${runs.reservedTokens}`),
    keepStudyCounts(db, these, studyScenarioId),
    db
      .update(accounts)
      .set({ storedBytes: sql`${accounts.storedBytes} - ${freed}` })
      .where(sql`${accounts.id} in (select account_id from ${runs} where ${these})`),
    db.delete(opinions).where(among(opinions.runId, ids)),
    db.delete(notes).where(among(notes.runId, ids)),
    db.delete(runRetries).where(among(runRetries.runId, ids)),
    deleteTraces(db, ids),
    db.delete(runs).where(these),
  ]);
}
