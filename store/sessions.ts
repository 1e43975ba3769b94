import { and, eq, gt, lte } from "drizzle-orm";
import type { Account } from "../core/protocol/account.ts";
import { randomHex, sha256Hex } from "../core/protocol/digest.ts";
import { ACCOUNT_COLUMNS, isEnabled } from "./accounts.ts";
import { type Database, insertIf } from "./database.ts";
import { now } from "./ids.ts";
import { revokeLoginsOf } from "./revocation.ts";
import { accounts, sessions } from "./schema.ts";

export const SESSION_MS = 14 * 24 * 60 * 60_000;

/** Returns the cookie's token. Only its hash is stored. */
export async function createSession(db: Database, accountId: string): Promise<string> {
  const token = randomHex(32);
  await db.batch([
    db.delete(sessions).where(and(eq(sessions.accountId, accountId), lte(sessions.expiresAt, now()))),
    insertIf(
      db,
      sessions,
      { tokenHash: sha256Hex(token), accountId, expiresAt: now(SESSION_MS) },
      isEnabled(db, accountId),
    ),
  ]);
  return token;
}

export async function findSession(db: Database, tokenHash: string): Promise<Account | undefined> {
  const [account] = await db
    .select(ACCOUNT_COLUMNS)
    .from(sessions)
    .innerJoin(accounts, eq(accounts.id, sessions.accountId))
    .where(and(eq(sessions.tokenHash, tokenHash), gt(sessions.expiresAt, now())));
  return account;
}

export async function deleteSession(db: Database, tokenHash: string): Promise<void> {
  await db.delete(sessions).where(eq(sessions.tokenHash, tokenHash));
}

export async function endSessionsAndLogins(db: Database, accountId: string): Promise<void> {
  await db.batch([db.delete(sessions).where(eq(sessions.accountId, accountId)), revokeLoginsOf(db, accountId)]);
}
