import { and, eq, exists, sql } from "drizzle-orm";
import { chargedTokens } from "../core/episode/lab-turn.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import type { Snapshot } from "../core/episode/snapshot.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import { actionsOf, type TraceEntry } from "../core/protocol/trace.ts";
import { type Database, insertIf } from "./database.ts";
import { addTerms, indexOf, stageText } from "./run-index.ts";
import { summaryColumns } from "./run-summary.ts";
import { accounts, runRetries, runs } from "./schema.ts";
import { chargeRuns } from "./spend.ts";
import { stageTrace } from "./traces.ts";

/**
 * Writes a sealed run to D1. Every statement is guarded by the run's row being there and active, so a repeat changes
 * nothing, and a late write cannot bring a deleted run back.
 */
export async function archive(
  db: Database,
  scenario: Scenario,
  { run, traceJson, sealedSha256, retries }: Snapshot,
): Promise<void> {
  const stillActive = and(eq(runs.id, run.id), eq(runs.status, "active"));
  const guard = exists(db.select({ id: runs.id }).from(runs).where(stillActive));
  const { commit, storedBytes: traceBytes } = await stageTrace(db, run.id, traceJson, guard);
  const trace = parseJson(traceJson) as TraceEntry[];
  const index = indexOf(db, run, trace, guard);
  const storedBytes = traceBytes + index.columns.textBytes;
  const charged = chargedTokens(run, actionsOf(trace));
  await db.batch([
    insertIf(db, runRetries, { runId: run.id, records: retries }, guard).onConflictDoNothing(),
    ...commit,
    ...(await stageText(index)),
    ...(charged > 0 ? [chargeRuns(db, eq(runs.id, run.id), sql`${charged}`)] : []),
    db
      .update(accounts)
      .set({ storedBytes: sql`${accounts.storedBytes} + ${storedBytes}` })
      .where(eq(accounts.id, db.select({ id: runs.accountId }).from(runs).where(stillActive))),
    db
      .update(runs)
      .set({ ...summaryColumns(scenario, run, trace), ...index.columns, sealedSha256, storedBytes })
      .where(stillActive),
    addTerms(db, [run.id]),
  ]);
}
