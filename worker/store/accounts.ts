import { eq, notExists } from "drizzle-orm";
import { type Database, insertIf } from "../../migrations/database.ts";
import { accounts } from "../../migrations/schema.ts";
import type { Account } from "../../protocol/account.ts";
import { newId, now } from "./ids.ts";

export const ACCOUNT_COLUMNS = { id: accounts.id, username: accounts.username, role: accounts.role };

/** A username reads the same in any letter case, and with the space that a phone's keyboard adds. */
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

export async function findOperator(db: Database): Promise<Account | undefined> {
  const [operator] = await db.select(ACCOUNT_COLUMNS).from(accounts).where(eq(accounts.role, "operator")).limit(1);
  return operator;
}

/** Undefined when the lab has an account already, also when another request has just made it. */
export async function createFirstAccount(
  db: Database,
  username: string,
  passwordHash: string | null,
): Promise<Account | undefined> {
  const row = {
    id: newId("account"),
    username: normalizeUsername(username),
    role: "operator",
    passwordHash,
    createdAt: now(),
  } as const;
  const [account] = await insertIf(
    db,
    accounts,
    row,
    notExists(db.select({ id: accounts.id }).from(accounts)),
  ).returning(ACCOUNT_COLUMNS);
  return account;
}
