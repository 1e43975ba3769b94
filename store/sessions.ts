import { and, eq, gt, lte } from "drizzle-orm";
import type { Account } from "../core/protocol/account.ts";
import { randomHex, sha256Hex } from "../core/protocol/digest.ts";
import { ACCOUNT_COLUMNS } from "./accounts.ts";
import type { Database } from "./database.ts";
import { now } from "./ids.ts";
import { accounts, sessions } from "./schema.ts";

export const SESSION_MS = 14 * 24 * 60 * 60_000;

/** Returns the cookie's token. Only its hash is stored. */
export async function createSession(db: Database, accountId: string): Promise<string> {
  const token = randomHex(32);
  await db.batch([
    db.delete(sessions).where(and(eq(sessions.accountId, accountId), lte(sessions.expiresAt, now()))),
    db.insert(sessions).values({ tokenHash: sha256Hex(token), accountId, expiresAt: now(SESSION_MS) }),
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

export async function deleteSessionsOf(db: Database, accountId: string): Promise<void> {
  await db.delete(sessions).where(eq(sessions.accountId, accountId));
}
