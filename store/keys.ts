import { and, eq, exists, isNotNull, isNull, sql } from "drizzle-orm";
import type { ApiKey, ListedKey, NewKey } from "../core/protocol/account.ts";
import { sha256Hex } from "../core/protocol/digest.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { isEnabled } from "./accounts.ts";
import { createOnce } from "./create-once.ts";
import type { Database } from "./database.ts";
import { newId, now } from "./ids.ts";
import { type Page, page } from "./paging.ts";
import { IS_ACTIVE } from "./runs.ts";
import { apiKeys, runs } from "./schema.ts";

type KeyRow = typeof apiKeys.$inferSelect;

/** A repeated request gets the key without its secret, which was never stored. A disabled account gets no key. */
export async function createKey(
  db: Database,
  accountId: string,
  label: string,
  secret: string,
  retry: Retry | null,
): Promise<NewKey | undefined> {
  const id = newId("key");
  const row = await createOnce(
    db,
    apiKeys,
    { id, accountId, label, secretHash: sha256Hex(secret), createdAt: now() },
    retry,
    isEnabled(db, accountId),
  );
  return row && { key: keyFromRow(row), secret: row.id === id ? secret : null };
}

export async function findActiveKey(db: Database, secretHash: string): Promise<KeyRow | undefined> {
  const [row] = await db
    .select()
    .from(apiKeys)
    .where(and(eq(apiKeys.secretHash, secretHash), isNull(apiKeys.revokedAt)));
  return row;
}

export async function listKeys(db: Database, accountId: string, query: PageQuery): Promise<Page<ListedKey>> {
  const by = { time: apiKeys.createdAt, id: apiKeys.id, timeOf: (key: ApiKey) => key.created_at };
  const hasActiveRun = exists(
    db
      .select({ id: runs.id })
      .from(runs)
      .where(and(eq(runs.keyId, apiKeys.id), IS_ACTIVE)),
  );
  const pending = sql`${isNotNull(apiKeys.revokedAt)} and ${hasActiveRun}`.mapWith(Boolean);
  return page<ListedKey>(query, by, async ({ after, order, limit }) => {
    const rows = await db
      .select({ row: apiKeys, pending })
      .from(apiKeys)
      .where(and(eq(apiKeys.accountId, accountId), after))
      .orderBy(...order)
      .limit(limit);
    return rows.map(({ row, pending }) => ({ ...keyFromRow(row), revocation_pending: pending }));
  });
}

/** Revoking a key again keeps the time of its first revocation. */
export async function markRevoked(db: Database, accountId: string, id: string): Promise<ApiKey | undefined> {
  const [row] = await db
    .update(apiKeys)
    .set({ revokedAt: sql`coalesce(${apiKeys.revokedAt}, ${now()})` })
    .where(and(eq(apiKeys.id, id), eq(apiKeys.accountId, accountId)))
    .returning();
  return row && keyFromRow(row);
}

export function keyFromRow({ id, label, isLogin, createdAt, revokedAt }: KeyRow): ApiKey {
  return { id, label, is_login: isLogin, created_at: createdAt, revoked_at: revokedAt };
}
