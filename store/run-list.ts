import { and, eq, gte, lt, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { timestamp } from "../core/protocol/fields.ts";
import type { RunQuery } from "../core/protocol/run.ts";
import type { Caller } from "./caller.ts";
import type { Database } from "./database.ts";
import { type Page, page } from "./paging.ts";
import type { RunRow } from "./run-row.ts";
import { runs } from "./schema.ts";
import { isKept } from "./visible.ts";

/**
 * Each filter has an index in the list's order, except `fork_of`, whose few rows are sorted. The most selective come
 * first, and the first one given picks the index.
 */
const FILTERS = [
  ["fork_of", runs.parentId],
  ["trial_set_id", runs.trialSetId],
  ["participant_code", runs.participantCode],
  ["config_label", runs.configLabel],
  ["cause", runs.causeCode],
  ["verdict", runs.verdict],
  ["status", runs.status],
  ["scenario_id", runs.scenarioId],
] as const;

type Condition = [column: SQLiteColumn, value: string];

export function listRunRows(db: Database, caller: Caller, query: RunQuery): Promise<Page<RunRow>> {
  const account: Condition = [runs.accountId, caller.accountId];
  const owner: Condition = caller.kind === "key" && !caller.hasOwnersView ? [runs.keyId, caller.keyId] : account;
  const filters = FILTERS.flatMap(([name, column]): Condition[] =>
    query[name] === undefined ? [] : [[column, query[name]]],
  );
  const [first] = filters;
  const isById = first?.[0] === runs.parentId || first?.[0] === runs.trialSetId;
  const indexed = first ? (isById ? [first] : [first, account]) : [owner];

  // D1 keeps no statistics for choosing an index, so a unary plus stops the other conditions from using one.
  const where = and(
    ...indexed.map(([column, value]) => eq(column, value)),
    ...[owner, ...filters].map(([column, value]) => sql`+${column} = ${value}`),
    isKept(runs),
    bound(gte, query.started_from),
    bound(lt, query.started_before),
  );
  const by = { time: runs.startedAt, id: runs.id, timeOf: (row: RunRow) => row.startedAt };
  return page(query, by, ({ after, order, limit }) =>
    db
      .select()
      .from(runs)
      .where(and(where, after))
      .orderBy(...order)
      .limit(limit),
  );
}

function bound(compare: typeof lt, time: string | undefined): SQL | undefined {
  return time === undefined ? undefined : compare(runs.startedAt, timestamp(Date.parse(time)));
}
