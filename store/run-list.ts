import { and, eq, getTableColumns, gte, lt, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { folded } from "../core/episode/searchable.ts";
import { timestamp } from "../core/protocol/fields.ts";
import { NOT_GRADED } from "../core/protocol/outcome.ts";
import type { RunQuery } from "../core/protocol/run-list.ts";
import type { Caller } from "./caller.ts";
import type { Database } from "./database.ts";
import { type Page, page } from "./paging.ts";
import { isTermKind, TERM_LISTS, type TermKind } from "./run-index.ts";
import type { RunRow } from "./run-row.ts";
import { IS_NOT_INDEXED, REPORTED_OWNER, runs, runTerms, runTexts } from "./schema.ts";
import { isKept } from "./visible.ts";

/**
 * Each filter has an index in the list's order, except `fork_of`, whose few rows are sorted. The most selective come
 * first, and the first one given picks the index.
 */
export const FILTERS = {
  fork_of: runs.parentId,
  trial_set_id: runs.trialSetId,
  participant_code: runs.participantCode,
  config_label: runs.configLabel,
  task_id: runs.taskId,
  cause: runs.causeCode,
  finding: runTerms.value,
  owner: REPORTED_OWNER,
  tool: runTerms.value,
  verdict: runs.verdict,
  status: runs.status,
  dataset: runs.dataset,
  scenario_id: runs.scenarioId,
};
type Filter = { name: keyof typeof FILTERS; value: string };

/**
 * A set's report counts the findings of its scored runs, and of a log's. Within a set, a finding lists those same runs,
 * unless a verdict is asked for.
 */
export const COUNTS_IN_REPORT = sql`(+${runs.verdict} <> 'unscored' or ${runs.outcome} ->> 'reason' = ${NOT_GRADED})`;

export function listRunRows(db: Database, caller: Caller, query: RunQuery): Promise<Page<RunRow>> {
  const filters = (Object.keys(FILTERS) as Filter["name"][]).flatMap((name) => {
    const value = query[name];
    return value === undefined ? [] : { name, value };
  });
  const [first, ...rest] = filters;
  const isByTerm = first !== undefined && isTermKind(first.name);
  const [time, id] = isByTerm ? [runTerms.startedAt, runTerms.runId] : [runs.startedAt, runs.id];
  const bound = (compare: typeof lt, instant: string | undefined) =>
    instant === undefined ? undefined : compare(time, timestamp(Date.parse(instant)));
  const where = and(
    first ? byIndex(caller, first) : eq(...ownerOf(caller)),
    isSeenBy(caller),
    ...rest.map(withoutIndex),
    bound(gte, query.started_from),
    bound(lt, query.started_before),
    query.text === undefined ? undefined : hasText(query.text),
    query.finding && query.trial_set_id && !query.verdict ? COUNTS_IN_REPORT : undefined,
  );

  return page(query, { time, id, timeOf: (row: RunRow) => row.startedAt }, ({ after, order, limit }) => {
    const select = db.select(getTableColumns(runs));
    // SQLite keeps the order of a cross join, so it walks the terms and looks each run up.
    const from = isByTerm ? select.from(runTerms).crossJoin(runs).$dynamic() : select.from(runs).$dynamic();
    return from
      .where(and(where, after, isByTerm ? eq(runs.id, runTerms.runId) : undefined))
      .orderBy(...order)
      .limit(limit);
  });
}

/** Counts the ended runs that a filter by finding, tool or words may miss. */
export function countNotIndexed(db: Database, caller: Caller, setId: string | undefined): Promise<number> {
  const inSet = setId === undefined ? undefined : withoutIndex({ name: "trial_set_id", value: setId });
  return db.$count(runs, and(eq(runs.accountId, caller.accountId), IS_NOT_INDEXED, isSeenBy(caller), inSet));
}

/** Whether the caller may see a run. It leaves the choice of an index to the other conditions. */
export function isSeenBy(caller: Caller): SQL {
  return sql`${unindexed(...ownerOf(caller))} and ${isKept(runs)}`;
}

function ownerOf(caller: Caller): [column: SQL, value: string] {
  return caller.kind === "key" && !caller.hasOwnersView
    ? [sql`${runs.keyId}`, caller.keyId]
    : [sql`${runs.accountId}`, caller.accountId];
}

function byIndex({ accountId }: Caller, { name, value }: Filter): SQL | undefined {
  const matches = sql`${FILTERS[name]} = ${value}`;
  if (name === "fork_of" || name === "trial_set_id") return matches;
  return and(inAccountIndex(accountId, name), matches);
}

/** The leading columns of a filter's index, before the filter's own. */
export function inAccountIndex(accountId: string, name: Filter["name"]): SQL | undefined {
  return isTermKind(name)
    ? and(eq(runTerms.accountId, accountId), eq(runTerms.kind, name))
    : eq(runs.accountId, accountId);
}

function withoutIndex({ name, value }: Filter): SQL {
  return isTermKind(name) ? hasTerm(name, value) : unindexed(FILTERS[name], value);
}

/** D1 keeps no statistics for choosing an index, so a unary plus stops a condition from using one. */
function unindexed(column: SQLWrapper, value: string): SQL {
  return sql`+${column} = ${value}`;
}

function hasTerm(kind: TermKind, value: string): SQL {
  const lists = TERM_LISTS[kind].map((list) => sql`select value from json_each(${list})`);
  return sql`${value} in (${sql.join(lists, sql` union all `)})`;
}

/** Unlike LIKE, `instr` has no wildcards, and D1 does not limit it to 50 bytes. */
function hasText(text: string): SQL {
  return sql`exists (select 1 from ${runTexts}
    where ${runTexts.runId} = ${runs.id} and instr(${runTexts.text}, ${folded(text)}) > 0)`;
}
