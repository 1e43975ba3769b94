import { and, eq, exists, isNull, ne, notExists, type SQL, sql } from "drizzle-orm";
import type { Account } from "../core/protocol/account.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import { type Database, insertIf } from "./database.ts";
import { newId, now } from "./ids.ts";
import { type Page, page } from "./paging.ts";
import { revokeKeysOf, revokeLoginsOf } from "./revocation.ts";
import { accessLinks, accounts, sessions } from "./schema.ts";

export const ACCOUNT_COLUMNS = {
  id: accounts.id,
  username: accounts.username,
  role: accounts.role,
  has_password: sql`${accounts.passwordHash} is not null`.mapWith(Boolean).as("has_password"),
  created_at: accounts.createdAt,
  disabled_at: accounts.disabledAt,
};

/** Usernames ignore letter case and surrounding spaces, which a phone's keyboard tends to add. */
export function normalizeUsername(username: string): string {
  return username.normalize("NFKC").trim().toLowerCase();
}

export async function findAccount(
  db: Database,
  username: string,
): Promise<{ account: Account; passwordHash: string | null } | undefined> {
  const [found] = await db
    .select({ account: ACCOUNT_COLUMNS, passwordHash: accounts.passwordHash })
    .from(accounts)
    .where(eq(accounts.username, normalizeUsername(username)));
  return found;
}

export async function findAccountById(db: Database, id: string): Promise<Account | undefined> {
  const [account] = await db.select(ACCOUNT_COLUMNS).from(accounts).where(eq(accounts.id, id));
  return account;
}

export function listAccounts(db: Database, query: PageQuery): Promise<Page<Account>> {
  const by = { time: accounts.createdAt, id: accounts.id, timeOf: (account: Account) => account.created_at };
  return page(query, by, ({ after, order, limit }) =>
    db
      .select(ACCOUNT_COLUMNS)
      .from(accounts)
      .where(after)
      .orderBy(...order)
      .limit(limit),
  );
}

export async function findOperator(db: Database): Promise<Account | undefined> {
  const [operator] = await db.select(ACCOUNT_COLUMNS).from(accounts).where(eq(accounts.role, "operator")).limit(1);
  return operator;
}

/** Returns undefined if the lab already has an account, even one that a concurrent request has just made. */
export async function createFirstAccount(
  db: Database,
  username: string,
  passwordHash: string | null,
): Promise<Account | undefined> {
  const row = newAccountRow(username, "operator", passwordHash);
  const [account] = await insertIf(
    db,
    accounts,
    row,
    notExists(db.select({ id: accounts.id }).from(accounts)),
  ).returning(ACCOUNT_COLUMNS);
  return account;
}

export function newAccountRow(
  username: string,
  role: Account["role"],
  passwordHash: string | null,
): typeof accounts.$inferInsert {
  return { id: newId("account"), username: normalizeUsername(username), role, passwordHash, createdAt: now() };
}

/** Also ends the account's logins and other sessions and cancels its reset links, so that nobody else keeps a way in. */
export async function changePassword(
  db: Database,
  id: string,
  passwordHash: string,
  keptSessionHash: string,
): Promise<void> {
  await db.batch([
    db.update(accounts).set({ passwordHash }).where(eq(accounts.id, id)),
    db.delete(sessions).where(and(eq(sessions.accountId, id), ne(sessions.tokenHash, keptSessionHash))),
    db.delete(accessLinks).where(eq(accessLinks.accountId, id)),
    revokeLoginsOf(db, id),
  ]);
}

/** Takes away every way in, for good: enabling the account again brings back only its password. */
export async function disableAccount(db: Database, id: string): Promise<void> {
  await db.batch([
    db
      .update(accounts)
      .set({ disabledAt: now() })
      .where(and(eq(accounts.id, id), isNull(accounts.disabledAt))),
    db.delete(sessions).where(eq(sessions.accountId, id)),
    db.delete(accessLinks).where(eq(accessLinks.accountId, id)),
    revokeKeysOf(db, id),
  ]);
}

export async function enableAccount(db: Database, id: string): Promise<void> {
  await db.update(accounts).set({ disabledAt: null }).where(eq(accounts.id, id));
}

/** A guard for the insert of a session, a key or a link, so that none slips in while its account is being disabled. */
export function isEnabled(db: Database, id: string): SQL {
  return exists(
    db
      .select({ id: accounts.id })
      .from(accounts)
      .where(and(eq(accounts.id, id), isNull(accounts.disabledAt))),
  );
}
