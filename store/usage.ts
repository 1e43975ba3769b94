import { type SQL, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { accounts, runs } from "./schema.ts";

/** What an account and the whole lab use now. It takes one query, since D1 tells its size with every result. */
export async function readUsed(
  db: Database,
  accountId: string,
): Promise<{ activeRuns: number; storedBytes: number; databaseBytes: number }> {
  const { results, meta } = await db.run(
    sql`select ${activeRuns(accountId)} as active, ${storedBytes(accountId)} as stored`,
  );
  const [{ active, stored }] = results as [{ active: number; stored: number }];
  return { activeRuns: active, storedBytes: stored, databaseBytes: meta.size_after };
}

/** Counts an account's active runs, as SQL that can guard a run's insert. */
export function activeRuns(accountId: string): SQL {
  return sql`(select count(*) from ${runs} where status = 'active' and account_id = ${accountId})`;
}

function storedBytes(accountId: string): SQL {
  return sql`(select stored_bytes from ${accounts} where id = ${accountId})`;
}
