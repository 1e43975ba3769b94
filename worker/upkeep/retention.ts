import { and, inArray, lte, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Sweep } from "../../core/protocol/status.ts";
import { connect } from "../../store/database.ts";
import { now } from "../../store/ids.ts";
import { accessLinks, datasetParts, runs, sessions, signInAttempts, trialSets } from "../../store/schema.ts";
import { HAS_NO_RUNS } from "../../store/trial-sets.ts";
import { purgeRuns } from "../delete-runs.ts";
import type { Env } from "../env.ts";

/** An hour's share, which keeps within the 1,000 queries that D1 allows an invocation. */
export const EXPIRED_RUNS_PER_SWEEP = 12_000;
const OTHER_ROWS_PER_SWEEP = 1000;

/** Every read hides what has expired, so being late or half done shows nowhere. */
export async function deleteExpiredRuns(env: Env): Promise<Sweep["counts"]> {
  const expired = await connect(env.DB)
    .select({ id: runs.id })
    .from(runs)
    .where(lte(runs.expiresAt, now()))
    .orderBy(runs.expiresAt)
    .limit(EXPIRED_RUNS_PER_SWEEP);
  await purgeRuns(
    env,
    expired.map(({ id }) => id),
  );
  return { runs_deleted: expired.length };
}

export async function deleteOtherExpired(env: Env): Promise<Sweep["counts"]> {
  const db = connect(env.DB);
  const expire = (table: SQLiteTable, time: SQLiteColumn, also?: SQL) => {
    const due = db
      .select({ rowid: sql`rowid` })
      .from(table)
      .where(and(lte(time, now()), also))
      .limit(OTHER_ROWS_PER_SWEEP);
    return db.delete(table).where(inArray(sql`rowid`, due));
  };
  const [sets] = await db.batch([
    expire(trialSets, trialSets.expiresAt, HAS_NO_RUNS),
    expire(datasetParts, datasetParts.expiresAt),
    expire(sessions, sessions.expiresAt),
    expire(accessLinks, accessLinks.expiresAt),
    expire(signInAttempts, signInAttempts.resetsAt),
  ]);
  return { trial_sets_deleted: sets.meta.changes };
}
