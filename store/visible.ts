import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import { ApiError } from "../core/protocol/api-error.ts";
import type { Caller } from "./caller.ts";
import type { Database } from "./database.ts";
import { now } from "./ids.ts";
import { runs, trialSets } from "./schema.ts";

export type Owned = typeof runs | typeof trialSets;

/**
 * A key sees what it made, a token its one run, and a session or a login all of its account's. Nobody sees an expired
 * row.
 */
export function visibleTo(caller: Caller, table: Owned): SQL | undefined {
  return and(ownedBy(caller, table), isKept(table));
}

/** True of a row that is neither expired nor deleted. The unary plus keeps SQLite from choosing the expiry index. */
export function isKept(table: Owned): SQL {
  return sql`+${table.expiresAt} > ${now()} and ${table.deleted} is null`;
}

export function ownedBy(caller: Caller, table: Owned): SQL {
  switch (caller.kind) {
    case "key":
      return caller.hasOwnersView ? eq(table.accountId, caller.accountId) : eq(table.keyId, caller.keyId);
    case "token":
      return eq(table.id, caller.runId);
    case "session":
      return eq(table.accountId, caller.accountId);
  }
}

/** Refuses a caller that sees this run or set only through the owner's view. Call it before playing or deleting one. */
export async function requireOwnKey(db: Database, caller: Caller, kind: "run" | "set", id: string): Promise<void> {
  if (caller.kind !== "key" || !caller.hasOwnersView) return;
  const table = kind === "run" ? runs : trialSets;
  if ((await db.$count(table, and(eq(table.id, id), visibleTo(caller, table), ne(table.keyId, caller.keyId)))) === 0)
    return;
  throw new ApiError(
    "forbidden",
    `Another key made this ${kind}, and only that key can play it. You can read, label, fork or retest it here, and delete it on the site.`,
  );
}
