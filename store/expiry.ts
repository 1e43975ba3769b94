import { and, inArray, lte, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "./database.ts";
import { now } from "./ids.ts";
import { accessLinks, datasetParts, loginRequests, runs, sessions, signInAttempts, trialSets } from "./schema.ts";
import { HAS_NO_RUNS } from "./trial-sets.ts";

/** Returns the ids of up to `limit` expired runs, earliest expiry first. */
export async function expiredRunIds(db: Database, limit: number): Promise<string[]> {
  const rows = await db
    .select({ id: runs.id })
    .from(runs)
    .where(lte(runs.expiresAt, now()))
    .orderBy(runs.expiresAt)
    .limit(limit);
  return rows.map(({ id }) => id);
}

/** Deletes up to `limit` expired rows from each table but the runs'. Returns how many of them were trial sets. */
export async function deleteExpiredRows(db: Database, limit: number): Promise<number> {
  const expire = (table: SQLiteTable, time: SQLiteColumn, also?: SQL) => {
    const due = db
      .select({ rowid: sql`rowid` })
      .from(table)
      .where(and(lte(time, now()), also))
      .limit(limit);
    return db.delete(table).where(inArray(sql`rowid`, due));
  };
  const [sets] = await db.batch([
    expire(trialSets, trialSets.expiresAt, HAS_NO_RUNS),
    expire(datasetParts, datasetParts.expiresAt),
    expire(sessions, sessions.expiresAt),
    expire(accessLinks, accessLinks.expiresAt),
    expire(loginRequests, loginRequests.expiresAt),
    expire(signInAttempts, signInAttempts.resetsAt),
  ]);
  return sets.meta.changes;
}
