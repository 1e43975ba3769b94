import { and, eq, exists, gt, notExists, type SQL, sql } from "drizzle-orm";
import { ApiError, invalidField } from "../core/protocol/api-error.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { LOGIN_CODE_MINUTES, type LoginProgress, type LoginStart } from "../core/protocol/login.ts";
import type { SessionCaller } from "./caller.ts";
import { type Database, insertIf } from "./database.ts";
import { newId, now } from "./ids.ts";
import { apiKeys, loginRequests, sessions } from "./schema.ts";

export type LoginRequestRow = typeof loginRequests.$inferSelect;

const WAITING_PER_ADDRESS = 10;
/** These are RFC 8628's letters. With no vowels they spell no word, and none looks like a digit. */
const CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ";
const CODE_LENGTH = 8;

/** A repeated request gets the row that the first one made. */
export async function createLoginRequest(
  db: Database,
  { label, key_sha256: secretHash }: LoginStart,
  address: string,
): Promise<LoginRequestRow> {
  const waiting = db.$count(loginRequests, and(eq(loginRequests.address, address), isWaiting()));
  const isNewKey = notExists(db.select({ id: apiKeys.id }).from(apiKeys).where(eq(apiKeys.secretHash, secretHash)));
  const values = {
    id: newId("login"),
    code: newCode(),
    secretHash,
    label,
    address,
    status: "pending" as const,
    createdAt: now(),
    expiresAt: now(LOGIN_CODE_MINUTES * 60_000),
  };
  const [, [row]] = await db.batch([
    insertIf(db, loginRequests, values, sql`${waiting} < ${WAITING_PER_ADDRESS} and ${isNewKey}`).onConflictDoNothing(),
    db
      .select()
      .from(loginRequests)
      .where(and(eq(loginRequests.secretHash, secretHash), isWaiting())),
  ]);
  if (row) return row;
  if ((await waiting) < WAITING_PER_ADDRESS) throw invalidField("key_sha256", "Make a new key for each request.");
  throw new ApiError(
    "rate_limited",
    `${WAITING_PER_ADDRESS} logins from this address are waiting for approval. Try again in ${LOGIN_CODE_MINUTES} min.`,
    { retry_after_seconds: LOGIN_CODE_MINUTES * 60 },
  );
}

/** An unknown request counts as expired, since the sweep deletes those. */
export async function readLoginStatus(db: Database, id: string): Promise<LoginProgress["status"]> {
  const [row] = await db.select().from(loginRequests).where(eq(loginRequests.id, id));
  return !row || (row.status === "pending" && row.expiresAt <= now()) ? "expired" : row.status;
}

export async function findWaitingLogin(db: Database, code: string): Promise<LoginRequestRow | undefined> {
  const [row] = await db
    .select()
    .from(loginRequests)
    .where(and(hasCode(code), isWaiting()));
  return row;
}

/**
 * Decides a waiting request, once, and returns its status. A repeat under the same Idempotency-Key gets the same
 * answer. The session must still stand, so that no login slips in while its account is being signed out or disabled.
 */
export async function decideLogin(
  db: Database,
  { accountId, hash }: SessionCaller,
  { code, approve }: { code: string; approve: boolean },
  retry: Retry | null,
): Promise<LoginProgress["status"] | undefined> {
  const [row] = await db.select().from(loginRequests).where(hasCode(code));
  if (!row) return undefined;
  const status = approve ? "approved" : "denied";
  if (retry && row.decisionKey === retry.key && row.status === status) return status;

  const isSignedIn = exists(db.select({ hash: sessions.tokenHash }).from(sessions).where(eq(sessions.tokenHash, hash)));
  const open = and(eq(loginRequests.id, row.id), isWaiting(), isSignedIn);
  const key = {
    id: newId("key"),
    accountId,
    secretHash: row.secretHash,
    label: row.label,
    createdAt: now(),
    isLogin: true,
  };
  const [, decided] = await db.batch([
    insertIf(db, apiKeys, key, approve ? db.$count(loginRequests, open) : sql`false`),
    db.update(loginRequests).set({ status, decisionKey: retry?.key }).where(open).returning({ id: loginRequests.id }),
  ]);
  return decided.length > 0 ? status : undefined;
}

function isWaiting(): SQL | undefined {
  return and(eq(loginRequests.status, "pending"), gt(loginRequests.expiresAt, now()));
}

function hasCode(typed: string): SQL {
  return eq(loginRequests.code, hyphenated(typed.toUpperCase().replace(/[^A-Z0-9]/g, "")));
}

function newCode(): string {
  const draws = [...crypto.getRandomValues(new Uint32Array(CODE_LENGTH))];
  return hyphenated(draws.map((draw) => CODE_LETTERS[draw % CODE_LETTERS.length]).join(""));
}

function hyphenated(letters: string): string {
  return `${letters.slice(0, CODE_LENGTH / 2)}-${letters.slice(CODE_LENGTH / 2)}`;
}
