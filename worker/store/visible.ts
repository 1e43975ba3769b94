import { and, eq, gt, type SQL } from "drizzle-orm";
import type { runs, trialSets } from "../../migrations/schema.ts";
import type { Caller } from "../http/access.ts";
import { now } from "./ids.ts";

/** A key sees what it made, and a session all of its account's, until it expires. */
export function visibleTo(caller: Caller, table: typeof runs | typeof trialSets): SQL | undefined {
  const owned = caller.kind === "key" ? eq(table.keyId, caller.keyId) : eq(table.accountId, caller.accountId);
  return and(owned, gt(table.expiresAt, now()));
}
