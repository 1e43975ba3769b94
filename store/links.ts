import { and, eq, exists, gt, type SQL } from "drizzle-orm";
import { type AccessLink, type Account, LINK_HOURS, type NewLink } from "../core/protocol/account.ts";
import { ApiError } from "../core/protocol/api-error.ts";
import { randomHex, sha256Hex } from "../core/protocol/digest.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { ACCOUNT_COLUMNS, isEnabled, newAccountRow } from "./accounts.ts";
import { createOnce } from "./create-once.ts";
import { type Database, insertIf } from "./database.ts";
import { newId, now } from "./ids.ts";
import { type Page, page } from "./paging.ts";
import { revokeLoginsOf } from "./revocation.ts";
import { accessLinks, accounts, sessions } from "./schema.ts";

export type LinkRow = typeof accessLinks.$inferSelect;

/** Creates an invitation, or a password reset if `accountId` is given. A repeated request gets no secret. */
export async function createLink(
  db: Database,
  label: string,
  accountId: string | null,
  retry: Retry | null,
): Promise<NewLink> {
  const [id, secret] = [newId("link"), randomHex(24)];
  const expiresAt = now(LINK_HOURS[accountId ? "password_reset" : "invitation"] * 60 * 60_000);
  const values = { id, label, accountId, secretHash: sha256Hex(secret), createdAt: now(), expiresAt };
  const row = await createOnce(db, accessLinks, values, retry, accountId ? isEnabled(db, accountId) : undefined);
  if (!row) throw new ApiError("forbidden", "This account is disabled. Enable it before you make a reset link.");
  return { link: linkFromRow(row), secret: row.id === id ? secret : null };
}

export function listLinks(db: Database, query: PageQuery): Promise<Page<AccessLink>> {
  const by = { time: accessLinks.createdAt, id: accessLinks.id, timeOf: (link: AccessLink) => link.created_at };
  return page(query, by, async ({ after, order, limit }) => {
    const rows = await db
      .select()
      .from(accessLinks)
      .where(and(gt(accessLinks.expiresAt, now()), after))
      .orderBy(...order)
      .limit(limit);
    return rows.map(linkFromRow);
  });
}

export async function deleteLink(db: Database, id: string): Promise<boolean> {
  return (await db.delete(accessLinks).where(eq(accessLinks.id, id)).returning({ id: accessLinks.id })).length > 0;
}

export async function findLink(db: Database, secret: string): Promise<LinkRow | undefined> {
  const [row] = await db
    .select()
    .from(accessLinks)
    .where(and(eq(accessLinks.secretHash, sha256Hex(secret.trim())), gt(accessLinks.expiresAt, now())));
  return row;
}

/**
 * Returns undefined if another request has just used the invitation, or if the username is taken. In the second case
 * the invitation can still be used.
 */
export async function acceptInvitation(
  db: Database,
  link: LinkRow,
  username: string,
  passwordHash: string,
): Promise<Account | undefined> {
  const row = newAccountRow(username, "member", passwordHash);
  const created = exists(db.select({ id: accounts.id }).from(accounts).where(eq(accounts.id, row.id)));
  const [[account]] = await db.batch([
    insertIf(db, accounts, row, isUnused(db, link)).onConflictDoNothing().returning(ACCOUNT_COLUMNS),
    db.delete(accessLinks).where(and(eq(accessLinks.id, link.id), created)),
  ]);
  return account;
}

/**
 * Also ends the account's sessions, logins and reset links. Returns undefined if another request has just used this
 * link.
 */
export async function resetPassword(db: Database, link: LinkRow, passwordHash: string): Promise<Account | undefined> {
  const [accountId, unused] = [String(link.accountId), isUnused(db, link)];
  const [[account]] = await db.batch([
    db
      .update(accounts)
      .set({ passwordHash })
      .where(and(eq(accounts.id, accountId), unused))
      .returning(ACCOUNT_COLUMNS),
    db.delete(sessions).where(and(eq(sessions.accountId, accountId), unused)),
    revokeLoginsOf(db, accountId, unused),
    db.delete(accessLinks).where(and(eq(accessLinks.accountId, accountId), unused)),
  ]);
  return account;
}

function isUnused(db: Database, { id }: LinkRow): SQL {
  return exists(db.select({ id: accessLinks.id }).from(accessLinks).where(eq(accessLinks.id, id)));
}

function linkFromRow({ id, label, accountId, createdAt, expiresAt }: LinkRow): AccessLink {
  return { id, kind: accountId ? "password_reset" : "invitation", label, created_at: createdAt, expires_at: expiresAt };
}
