import { Buffer } from "node:buffer";
import { gunzipSync, gzipSync } from "node:zlib";
import { and, eq, exists, sql } from "drizzle-orm";
import { readUsage, totalUsage } from "../analysis/usage.ts";
import { type Database, insertIf } from "../migrations/database.ts";
import { type RetryRecord, runRetries, runs, traceChunks } from "../migrations/schema.ts";
import { LIMITS } from "../protocol/limits.ts";
import { verdictOf } from "../protocol/outcome.ts";
import { parseJson } from "../protocol/parse-json.ts";
import type { Run } from "../protocol/run.ts";
import { actionsOf, type TraceEntry } from "../protocol/trace.ts";
import { tryDiagnose } from "./try-diagnose.ts";

/** Chunks travel as hex, because D1 sends a blob as a JSON array of numbers. Doubled, this is half of a 2 MB row. */
const CHUNK_BYTES = 500_000;

/** A run's evidence, wherever it is kept. */
export interface Snapshot {
  run: Run;
  traceJson: string;
  sealedSha256: string | null;
  retries: RetryRecord[];
}

/**
 * Writes a sealed run to D1. Every statement is guarded by the run's row being there and active, so a repeat changes
 * nothing, and a late write cannot bring a deleted run back.
 */
export async function archive(db: Database, { run, traceJson, sealedSha256, retries }: Snapshot): Promise<void> {
  const stillActive = and(eq(runs.id, run.id), eq(runs.status, "active"));
  const guard = exists(db.select({ id: runs.id }).from(runs).where(stillActive));
  const gzipped = gzipSync(traceJson);
  const insertChunk = (position: number) => {
    const hex = gzipped.toString("hex", position * CHUNK_BYTES, (position + 1) * CHUNK_BYTES);
    return insertIf(
      db,
      traceChunks,
      { runId: run.id, position, bytes: sql`unhex(${hex})` },
      guard,
    ).onConflictDoNothing();
  };

  for (let position = 1; position * CHUNK_BYTES < gzipped.length; position++) await insertChunk(position);
  const trace = parseJson(traceJson) as TraceEntry[];
  const diagnosis = tryDiagnose(run, trace);
  await db.batch([
    insertChunk(0),
    insertIf(db, runRetries, { runId: run.id, records: retries }, guard).onConflictDoNothing(),
    db
      .update(runs)
      .set({
        status: run.status,
        outcome: run.outcome,
        actionCount: run.action_count,
        endedAt: run.ended_at,
        sealedSha256,
        verdict: verdictOf(run.outcome),
        causeCode: diagnosis?.cause?.code,
        causeAction: diagnosis?.cause?.action_sequence,
        usage: totalUsage(actionsOf(trace).map(({ request }) => readUsage(request.usage))),
        diagnosisVersion: diagnosis?.engine_version,
      })
      .where(stillActive),
  ]);
}

/** The stored trace's text, or null when its bytes cannot be read. Throws when D1 cannot be reached. */
export async function readArchivedTrace(db: Database, runId: string): Promise<string | null> {
  const chunks = await db
    .select({ hex: sql<string>`hex(${traceChunks.bytes})` })
    .from(traceChunks)
    .where(eq(traceChunks.runId, runId))
    .orderBy(traceChunks.position);
  try {
    const gzipped = Buffer.concat(chunks.map(({ hex }) => Buffer.from(hex, "hex")));
    return gunzipSync(gzipped, { maxOutputLength: 2 * LIMITS.traceBytes }).toString();
  } catch {
    return null;
  }
}

export async function readArchivedRetries(db: Database, runId: string): Promise<RetryRecord[]> {
  const [row] = await db.select().from(runRetries).where(eq(runRetries.runId, runId));
  return row?.records ?? [];
}
