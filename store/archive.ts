import { and, eq, exists, sql } from "drizzle-orm";
import { readUsage, totalUsage } from "../core/analysis/usage.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import type { Actor } from "../core/protocol/action.ts";
import type { Diagnosis } from "../core/protocol/diagnosis.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { verdictOf } from "../core/protocol/outcome.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import type { Run } from "../core/protocol/run.ts";
import { actionsOf, type TraceEntry } from "../core/protocol/trace.ts";
import { tryDiagnose } from "../durable/try-diagnose.ts";
import { chargedTokens } from "../models/lab-turn.ts";
import { type Database, insertIf } from "./database.ts";
import { pack, unpack } from "./packed-text.ts";
import type { RunRow } from "./run-row.ts";
import { accounts, type RetryRecord, runRetries, runs, traceChunks } from "./schema.ts";
import { chargeRuns } from "./spend.ts";

/** A run's evidence, wherever it is kept. */
export interface Snapshot {
  run: Run;
  traceJson: string;
  sealedSha256: string | null;
  retries: RetryRecord[];
}

/** For RPC, which carries 32 MiB. One character outside Latin-1 would make a 16 MiB string take two bytes for each. */
export type SentSnapshot = Omit<Snapshot, "traceJson"> & { traceUtf8: Uint8Array };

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
  const { chunks, storedBytes } = pack(traceJson);
  const inserts = chunks.map((chunk) =>
    insertIf(db, traceChunks, { runId: run.id, ...chunk }, guard).onConflictDoNothing(),
  );
  for (const insert of inserts.slice(1)) await insert;

  const trace = parseJson(traceJson) as TraceEntry[];
  const actions = actionsOf(trace);
  const usageOf = (player: Actor) =>
    totalUsage(actions.filter(({ actor }) => actor === player).map(({ request }) => readUsage(request.usage)));
  const diagnosis = tryDiagnose(scenario, run, trace);
  const charged = chargedTokens(run, actions);
  await db.batch([
    insertIf(db, runRetries, { runId: run.id, records: retries }, guard).onConflictDoNothing(),
    ...inserts.slice(0, 1),
    ...(charged > 0 ? [chargeRuns(db, eq(runs.id, run.id), sql`${charged}`)] : []),
    db
      .update(accounts)
      .set({ storedBytes: sql`${accounts.storedBytes} + ${storedBytes}` })
      .where(eq(accounts.id, db.select({ id: runs.accountId }).from(runs).where(stillActive))),
    db
      .update(runs)
      .set({
        status: run.status,
        outcome: run.outcome,
        actionCount: run.action_count,
        endedAt: run.ended_at,
        sealedSha256,
        verdict: verdictOf(run.outcome),
        usage: usageOf("agent"),
        userUsage: usageOf("user"),
        judgeUsage: usageOf("judge"),
        upstreamTaskId: run.upstream_task_id,
        storedBytes,
        ...(diagnosis && diagnosisColumns(diagnosis)),
      })
      .where(stillActive),
  ]);
}

/** What lists and reports read in place of a diagnosis. */
export function diagnosisColumns({ cause, findings, engine_version }: Diagnosis): Partial<RunRow> {
  return {
    causeCode: cause?.code ?? null,
    causeAction: cause?.action_sequence ?? null,
    policyCodes: [...new Set(findings.filter(({ details }) => details.policy).map(({ code }) => code))],
    diagnosisVersion: engine_version,
  };
}

/** The stored trace's text, or null when its bytes cannot be read. Throws when D1 cannot be reached. */
export async function readArchivedTrace(db: Database, runId: string): Promise<string | null> {
  const chunks = await db
    .select({ hex: sql<string>`hex(${traceChunks.bytes})` })
    .from(traceChunks)
    .where(eq(traceChunks.runId, runId))
    .orderBy(traceChunks.position);
  return unpack(chunks, 2 * LIMITS.traceBytes);
}

export async function readArchivedRetries(db: Database, runId: string): Promise<RetryRecord[]> {
  const [row] = await db.select().from(runRetries).where(eq(runRetries.runId, runId));
  return row?.records ?? [];
}
