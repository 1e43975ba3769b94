import { and, eq, type SQL, sql } from "drizzle-orm";
import { LIMITS } from "../core/protocol/limits.ts";
import { type FilterName, RunFilters } from "../core/protocol/run-list.ts";
import type { Caller } from "./caller.ts";
import type { Database } from "./database.ts";
import { isTermKind } from "./run-index.ts";
import { COUNTS_IN_REPORT, FILTERS, inAccountIndex, isSeenBy } from "./run-list.ts";
import { runs, runTerms } from "./schema.ts";

export interface FilterValue {
  value: string;
  count?: number;
}

/** The values that each filter can find a run by, in one trial set or among all that the caller can see. */
export async function filterValues(
  db: Database,
  caller: Caller,
  setId: string | undefined,
): Promise<Record<FilterName, FilterValue[]>> {
  const entries = RunFilters.keyof().options.map(async (name) => [
    name,
    await db.all<FilterValue>(setId === undefined ? inAccount(caller, name) : inSet(caller, name, setId)),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

/** It reads each of the set's runs, as a report does, and so can count them. */
function inSet(caller: Caller, name: FilterName, setId: string): SQL {
  const terms = sql`cross join ${runTerms} on ${runTerms.runId} = ${runs.id} and ${runTerms.kind} = ${name}`;
  const counted = name === "finding" ? sql`and ${COUNTS_IN_REPORT}` : undefined;
  return sql`select ${FILTERS[name]} as value, count(*) as count from ${runs} ${isTermKind(name) ? terms : undefined}
    where ${runs.trialSetId} = ${setId} and ${isSeenBy(caller)} and +${FILTERS[name]} is not null ${counted}
    group by 1 order by 2 desc, 1 limit ${LIMITS.filterChoices}`;
}

/** It hops through the filter's index from one value to the next, so its cost does not grow with the number of runs. */
function inAccount(caller: Caller, name: FilterName): SQL {
  const column = FILTERS[name];
  const [source, join] = isTermKind(name)
    ? [sql`${runTerms} cross join ${runs}`, eq(runs.id, runTerms.runId)]
    : [runs, undefined];
  const visible = and(inAccountIndex(caller.accountId, name), join, isSeenBy(caller));
  const firstAfter = (previous: SQL) =>
    sql`(select ${column} from ${source} where ${visible} and ${column} > ${previous} order by ${column} limit 1)`;
  return sql`with recursive hops(found) as (
      select ${firstAfter(sql`''`)}
      union all select ${firstAfter(sql`found`)} from hops where found is not null limit ${LIMITS.filterChoices})
    select found as value from hops where found is not null`;
}
