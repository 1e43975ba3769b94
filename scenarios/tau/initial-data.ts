import { clipped } from "../../core/protocol/wording.ts";
import type { Tables } from "./database.ts";
import type { Domain, TaskContext } from "./domain.ts";
import { dumps, loads } from "./python/json.ts";
import { asDict, asList, asText, at, ToolError, type Value } from "./python/values.ts";
import { inField, kept } from "./shapes.ts";
import type { Task } from "./wire.ts";

// A second-edition task may bring data of its own. It goes into the task's tables and not into a run's changes, because
// a search must find the records that it adds, and because it can remove records.

/** Each entry copies the index of the tables that its task touches, so only the latest tasks are kept. */
const MAX_CACHED_TASKS = 16;
const cachedTables = new WeakMap<Tables, Map<Task, Tables>>();

/** Pairs a task with the records that it is played on: the data set's `tables`, with its own data merged in. */
export function contextOfTask(domain: Domain, tables: Tables, task: Task): TaskContext {
  if (!task.initial_data) return { domain, tables, task };
  const cached = cachedTables.get(tables) ?? new Map<Task, Tables>();
  const own = cached.get(task) ?? withData(domain, tables, task.initial_data);
  cached.delete(task);
  cachedTables.set(tables, cached.set(task, own));
  const [oldest] = cached.keys();
  if (oldest && cached.size > MAX_CACHED_TASKS) cached.delete(oldest);
  return { domain, tables: own, task };
}

/** Throws a ToolError that says where the fault is, if the data does not fit the domain. */
function withData(domain: Domain, tables: Tables, { agent, user }: NonNullable<Task["initial_data"]>): Tables {
  const { userRecord, idField } = domain;
  const result = new Map(tables);
  const shaped = (table: string, record: Value) => dumps((domain.shapes?.[table] ?? kept)(record));
  const mergeInto = (table: string, updates: Iterable<[string, Value]>) => {
    const records = new Map(tables.get(table));
    for (const [id, update] of updates) {
      const record = merged(loads(records.get(id) ?? "null"), update);
      records.set(
        id.toWellFormed(),
        inField(`record ${clipped(id, 60)}`, () => shaped(table, record)),
      );
    }
    return records;
  };
  const listed = (table: string, records: Value, field: string) =>
    new Map(
      asList(records).map((record, index) =>
        inField(`record ${index}`, () => [asText(at(record, field)).toWellFormed(), shaped(table, record)] as const),
      ),
    );

  for (const [table, given] of asDict(loads(agent ?? "{}"))) {
    if (!tables.has(table) || table === userRecord?.table)
      throw new ToolError(`the agent's database has no table ${JSON.stringify(clipped(table, 60))}`);
    result.set(
      table,
      inField(table, () => (idField ? listed(table, given, idField(table)) : mergeInto(table, asDict(given)))),
    );
  }
  if (user !== undefined) {
    if (!userRecord) throw new ToolError(`${domain.id}'s customer has no database, so there can be no user_data`);
    result.set(userRecord.table, mergeInto(userRecord.table, [[userRecord.id, loads(user)]]));
  }
  return result;
}

/** Objects are merged key by key, at any depth. Anything else, a list included, replaces what was there. */
function merged(original: Value | undefined, update: Value): Value {
  if (!(original instanceof Map && update instanceof Map)) return update;
  return new Map([...original, ...[...update].map(([key, value]) => [key, merged(original.get(key), value)] as const)]);
}
