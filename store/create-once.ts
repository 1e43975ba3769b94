import { eq, type SQL, sql } from "drizzle-orm";
import { ApiError } from "../core/protocol/api-error.ts";
import { IDEMPOTENCY_CONFLICT, type Retry } from "../core/protocol/idempotency.ts";
import { type Database, insertIf } from "./database.ts";
import type { accessLinks, apiKeys, notes, participants, runs, trialSets } from "./schema.ts";

type Retryable =
  typeof apiKeys | typeof runs | typeof trialSets | typeof notes | typeof accessLinks | typeof participants;

/**
 * Inserts a row, or returns the one that an earlier request with the same Idempotency-Key made. The
 * unique index decides a race between the two. Returns undefined when `guard` does not hold, or
 * another unique index refuses the row.
 */
export async function createOnce<Table extends Retryable>(
  db: Database,
  table: Table,
  values: Table["$inferInsert"],
  retry: Retry | null,
  guard: SQL = sql`true`,
): Promise<Table["$inferSelect"] | undefined> {
  const row = { ...values, retryKey: retry?.key, retryBodyHash: retry?.bodyHash };
  const [created] = await insertIf<Retryable>(db, table, row, guard).onConflictDoNothing().returning();
  if (created || !retry) return created;

  const [earlier] = await db
    .select()
    .from(table as Retryable)
    .where(eq(table.retryKey, retry.key));
  if (earlier && earlier.retryBodyHash !== retry.bodyHash) throw ApiError.from(IDEMPOTENCY_CONFLICT);
  return earlier;
}
