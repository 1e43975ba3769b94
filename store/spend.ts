import { type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import type { Database } from "./database.ts";
import { runs, tokenSpend } from "./schema.ts";

const ADD_TO_MONTH = {
  target: [tokenSpend.accountId, tokenSpend.month],
  set: { tokens: sql`${tokenSpend.tokens} + excluded.tokens` },
};

export function thisMonth(): string {
  return new Date(Date.now()).toISOString().slice(0, 7);
}

/**
 * Charges `tokens` for each active run that `which` selects and that holds a reservation. In a batch, it must come
 * before the statement that ends or deletes those runs.
 */
export function chargeRuns(db: Database, which: SQL, tokens: SQL): BatchItem<"sqlite"> {
  return db
    .insert(tokenSpend)
    .select(
      sql`select ${runs.accountId}, ${thisMonth()}, ${tokens} from ${runs}
        where ${which} and ${runs.status} = 'active' and ${runs.reservedTokens} > 0`,
    )
    .onConflictDoUpdate(ADD_TO_MONTH);
}

/** Charges an account for tokens that no active run had reserved. */
export async function chargeAccount(db: Database, accountId: string, tokens: number): Promise<void> {
  if (tokens === 0) return;
  await db.insert(tokenSpend).values({ accountId, month: thisMonth(), tokens }).onConflictDoUpdate(ADD_TO_MONTH);
}
