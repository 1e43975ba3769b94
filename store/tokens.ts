import { and, eq, isNull } from "drizzle-orm";
import type { Database } from "./database.ts";
import { apiKeys, runs } from "./schema.ts";

export async function storeToken(db: Database, runId: string, tokenHash: string): Promise<void> {
  await db.update(runs).set({ tokenHash }).where(eq(runs.id, runId));
}

/** A token stops working when its run's key is revoked. */
export async function findActiveToken(
  db: Database,
  tokenHash: string,
): Promise<{ accountId: string; runId: string } | undefined> {
  const [found] = await db
    .select({ accountId: runs.accountId, runId: runs.id })
    .from(runs)
    .innerJoin(apiKeys, eq(apiKeys.id, runs.keyId))
    .where(and(eq(runs.tokenHash, tokenHash), isNull(apiKeys.revokedAt)));
  return found;
}
