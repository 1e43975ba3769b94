import { and, eq, type SQL, sql } from "drizzle-orm";
import { ApiError } from "../core/protocol/api-error.ts";
import type { Database } from "./database.ts";
import { runs, tokenSpend } from "./schema.ts";
import { thisMonth } from "./spend.ts";

const RESERVED_WAIT_SECONDS = 10;
const SPENT_WAIT_SECONDS = 24 * 60 * 60;

function spent(accountId: string): SQL {
  return sql`(select total(tokens) from ${tokenSpend} where account_id = ${accountId} and month = ${thisMonth()})`;
}

/** This month's tokens that are neither spent nor reserved by an active run, as SQL that can guard a run's insert. */
export function tokensLeft(accountId: string, perMonth: number): SQL {
  const reserved = sql`(select total(reserved_tokens) from ${runs} where account_id = ${accountId} and status = 'active')`;
  return sql`(${perMonth} - ${spent(accountId)} - ${reserved})`;
}

export async function readBudget(
  db: Database,
  accountId: string,
  perMonth: number,
): Promise<{ left: number; unspent: number }> {
  const row = await db.get<{ left: number; spent: number }>(
    sql`select max(0, ${tokensLeft(accountId, perMonth)}) as "left", ${spent(accountId)} as spent`,
  );
  return { left: row.left, unspent: perMonth - row.spent };
}

export async function requireBudget(db: Database, accountId: string, perMonth: number, needed: number): Promise<void> {
  const { left, unspent } = await readBudget(db, accountId, perMonth);
  if (left >= needed) return;
  const onlyReserved = unspent >= needed;
  const advice = onlyReserved
    ? "Active runs hold the rest, so run fewer at once."
    : "The lab's operator sets the budget.";
  throw new ApiError(
    "rate_limited",
    `A simulated user reserves ${needed} tokens, and the account has ${left} left this month. ${advice}`,
    { retry_after_seconds: onlyReserved ? RESERVED_WAIT_SECONDS : SPENT_WAIT_SECONDS, tokens_left: left },
  );
}

/** Raises an active run's reservation to `wanted` if its account has that much left. Returns what the run then holds. */
export async function reserveMore(db: Database, runId: string, wanted: number, perMonth: number): Promise<number> {
  const thisRun = eq(runs.id, runId);
  const [run] = await db.select({ accountId: runs.accountId, reserved: runs.reservedTokens }).from(runs).where(thisRun);
  if (!run || Number(run.reserved) >= wanted) return run?.reserved ?? 0;
  const isAffordable = sql`${tokensLeft(run.accountId, perMonth)} >= ${wanted} - ${runs.reservedTokens}`;
  const raised = await db
    .update(runs)
    .set({ reservedTokens: wanted })
    .where(and(thisRun, isAffordable))
    .returning({ id: runs.id });
  return raised.length > 0 ? wanted : Number(run.reserved);
}
