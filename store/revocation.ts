import { and, eq, isNotNull, isNull, type SQL } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import type { Database } from "./database.ts";
import { now } from "./ids.ts";
import { IS_ACTIVE } from "./runs.ts";
import { apiKeys, runs } from "./schema.ts";

/** A statement that revokes the account's keys and logins, or those for which `only` holds. */
export function revokeKeysOf(db: Database, accountId: string, only?: SQL): BatchItem<"sqlite"> {
  return db
    .update(apiKeys)
    .set({ revokedAt: now() })
    .where(and(eq(apiKeys.accountId, accountId), isNull(apiKeys.revokedAt), only));
}

export function revokeLoginsOf(db: Database, accountId: string, guard?: SQL): BatchItem<"sqlite"> {
  return revokeKeysOf(db, accountId, and(eq(apiKeys.isLogin, true), guard));
}

/**
 * The account's runs that a revocation has yet to end. They include runs that have ended in their Durable Objects but
 * have not been handed over to D1.
 */
export async function revokedRunIds(db: Database, accountId: string): Promise<string[]> {
  const rows = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(apiKeys, eq(apiKeys.id, runs.keyId))
    .where(and(IS_ACTIVE, eq(runs.accountId, accountId), isNotNull(apiKeys.revokedAt)));
  return rows.map(({ id }) => id);
}
