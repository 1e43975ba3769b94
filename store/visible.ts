import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Caller } from "./caller.ts";
import { now } from "./ids.ts";
import type { runs, trialSets } from "./schema.ts";

export type Owned = typeof runs | typeof trialSets;

/** A key sees what it made, a token its one run, and a session all of its account's. Nobody sees an expired row. */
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
      return eq(table.keyId, caller.keyId);
    case "token":
      return eq(table.id, caller.runId);
    case "session":
      return eq(table.accountId, caller.accountId);
  }
}
