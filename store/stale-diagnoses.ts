import { and, eq, gt, isNotNull, sql } from "drizzle-orm";
import { ENGINE_VERSION } from "../core/diagnosis/diagnose.ts";
import type { Database } from "./database.ts";
import type { RunRow } from "./run-row.ts";
import { refreshCursors, runs } from "./schema.ts";

const ROWID = sql<number>`${runs}.rowid`;

/**
 * Visits the next `limit` ended runs whose stored diagnosis is an older engine's or that are not indexed, and returns
 * how many there were. A cursor is moved past them afterwards, so the rows are walked once for each engine.
 */
export async function forEachStaleRun(
  db: Database,
  limit: number,
  visit: (row: RunRow) => Promise<void>,
): Promise<number> {
  const [cursor] = await db.select().from(refreshCursors).where(eq(refreshCursors.engineVersion, ENGINE_VERSION));
  const [newest] = await db.select({ rowid: sql<number | null>`max(rowid)` }).from(runs);
  const stale = await db
    .select({ rowid: ROWID, row: runs })
    .from(runs)
    .where(
      and(
        gt(ROWID, cursor?.lastRowid ?? 0),
        isNotNull(runs.sealedSha256),
        sql`(${runs.diagnosisVersion} is not ${ENGINE_VERSION} or ${runs.textBytes} is null)`,
      ),
    )
    .orderBy(ROWID)
    .limit(limit);
  for (const { row } of stale) await visit(row);

  const lastRowid = stale[limit - 1]?.rowid ?? newest?.rowid ?? 0;
  if (lastRowid !== cursor?.lastRowid) {
    await db
      .insert(refreshCursors)
      .values({ engineVersion: ENGINE_VERSION, lastRowid })
      .onConflictDoUpdate({ target: refreshCursors.engineVersion, set: { lastRowid } });
  }
  return stale.length;
}
