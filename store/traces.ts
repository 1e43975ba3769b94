import { eq, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { LIMITS } from "../core/protocol/limits.ts";
import { among, type Database, insertIf } from "./database.ts";
import { pack, unpack } from "./packed-text.ts";
import { traceChunks } from "./schema.ts";

// Only this file knows where sealed traces are kept, and in what form.

/**
 * Stores a trace if `guard` holds. A batch has a size limit, so every chunk but the first is written now. The caller
 * puts `commit`, which writes the first, in the batch that marks the run as ended.
 */
export async function stageTrace(
  db: Database,
  runId: string,
  traceJson: string,
  guard: SQL,
): Promise<{ commit: BatchItem<"sqlite">[]; storedBytes: number }> {
  const { inserts, storedBytes } = traceStatements(db, runId, traceJson, guard);
  for (const insert of inserts.slice(1)) await insert;
  return { commit: inserts.slice(0, 1), storedBytes };
}

/** The statements that store a trace if `guard` holds, one for each chunk. */
export function traceStatements(
  db: Database,
  runId: string,
  traceJson: string,
  guard: SQL,
): { inserts: BatchItem<"sqlite">[]; storedBytes: number } {
  const { chunks, storedBytes } = pack(traceJson);
  const inserts = chunks.map((chunk) => insertIf(db, traceChunks, { runId, ...chunk }, guard).onConflictDoNothing());
  return { inserts, storedBytes };
}

/** The stored trace's text, or null when its bytes cannot be read. Throws when D1 cannot be reached. */
export async function readTrace(db: Database, runId: string): Promise<string | null> {
  const chunks = await db
    .select({ hex: sql<string>`hex(${traceChunks.bytes})` })
    .from(traceChunks)
    .where(eq(traceChunks.runId, runId))
    .orderBy(traceChunks.position);
  return unpack(chunks, 2 * LIMITS.traceBytes);
}

/** Returns a statement to put in the batch that deletes these runs. */
export function deleteTraces(db: Database, runIds: string[]): BatchItem<"sqlite"> {
  return db.delete(traceChunks).where(among(traceChunks.runId, runIds));
}
