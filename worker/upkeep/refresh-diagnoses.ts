import { and, eq, gt, isNotNull, sql } from "drizzle-orm";
import { diagnose, ENGINE_VERSION } from "../../core/diagnosis/diagnose.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { parseJson } from "../../core/protocol/parse-json.ts";
import type { Sweep } from "../../core/protocol/status.ts";
import type { TraceEntry } from "../../core/protocol/trace.ts";
import { logError } from "../../log/log.ts";
import { diagnosisColumns, readArchivedTrace } from "../../store/archive.ts";
import { connect, type Database } from "../../store/database.ts";
import { loadScenario } from "../../store/load-scenario.ts";
import { type RunRow, runFromRow } from "../../store/run-row.ts";
import { refreshCursors, runs } from "../../store/schema.ts";
import type { Env } from "../env.ts";
import { isOutage } from "../http/errors.ts";

/** The longest trace takes about 0.4 s, and a trigger this frequent has 30 s of CPU. */
const RUNS_PER_SWEEP = 50;
const ROWID = sql<number>`${runs}.rowid`;

/** Reports read the cause from a run's row. This walks the rows once for each engine, and rewrites an older one's. */
export async function refreshDiagnoses(env: Env): Promise<Sweep["counts"]> {
  const db = connect(env.DB);
  const [cursor] = await db.select().from(refreshCursors).where(eq(refreshCursors.engineVersion, ENGINE_VERSION));
  const [newest] = await db.select({ rowid: sql<number | null>`max(rowid)` }).from(runs);
  const stale = await db
    .select({ rowid: ROWID, row: runs })
    .from(runs)
    .where(
      and(
        gt(ROWID, cursor?.lastRowid ?? 0),
        isNotNull(runs.sealedSha256),
        sql`${runs.diagnosisVersion} is not ${ENGINE_VERSION}`,
      ),
    )
    .orderBy(ROWID)
    .limit(RUNS_PER_SWEEP);
  for (const { row } of stale) await refresh(db, row);

  const lastRowid = stale[RUNS_PER_SWEEP - 1]?.rowid ?? newest?.rowid ?? 0;
  if (lastRowid !== cursor?.lastRowid) {
    await db
      .insert(refreshCursors)
      .values({ engineVersion: ENGINE_VERSION, lastRowid })
      .onConflictDoUpdate({ target: refreshCursors.engineVersion, set: { lastRowid } });
  }
  return { diagnoses_refreshed: stale.length };
}

/** A run that cannot be diagnosed keeps what it has. */
async function refresh(db: Database, row: RunRow): Promise<void> {
  try {
    const [run, json] = [runFromRow(row), await readArchivedTrace(db, row.id)];
    if (json === null || sha256Hex(json) !== row.sealedSha256) return;
    const diagnosis = diagnose(run, parseJson(json) as TraceEntry[], await loadScenario(db, run));
    await db.update(runs).set(diagnosisColumns(diagnosis)).where(eq(runs.id, row.id));
  } catch (error) {
    if (isOutage(error)) throw error;
    logError("diagnosis_failed", error, { run_id: row.id });
  }
}
