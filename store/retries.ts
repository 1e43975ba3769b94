import { eq } from "drizzle-orm";
import type { RetryRecord } from "../core/protocol/idempotency.ts";
import type { Database } from "./database.ts";
import { runRetries } from "./schema.ts";

export async function readRetries(db: Database, runId: string): Promise<RetryRecord[]> {
  const [row] = await db.select().from(runRetries).where(eq(runRetries.runId, runId));
  return row?.records ?? [];
}
