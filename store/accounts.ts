import { and, eq, ne, notExists, sql } from "drizzle-orm";
import type { Account } from "../core/protocol/account.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import { type Database, insertIf } from "./database.ts";
import { newId, now } from "./ids.ts";
import { type Page, page } from "./paging.ts";
import { accessLinks, accounts, sessions } from "./schema.ts";

export const ACCOUNT_COLUMNS = {
  id: accounts.id,
  username: accounts.username,
  role: accounts.role,
  has_password: sql`${accounts.passwordHash} is not null`.mapWith(Boolean).as("has_password"),
  created_at: accounts.createdAt,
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

/** Also ends the account's other sessions and cancels its reset links, so that nobody else keeps a way in. */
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
  ]);
}
