import { utf8Length } from "../../core/protocol/json.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { findSchemaFault } from "../../core/protocol/schema-fault.ts";
import { clipped } from "../../core/protocol/wording.ts";
import type { Tables } from "./database.ts";
import { loadDataset } from "./dataset.ts";
import type { Domain } from "./domain.ts";
import { findFunction, setUp } from "./environment.ts";
import { earlierCalls, findHistoryFault } from "./history.ts";
import { contextOfTask } from "./initial-data.ts";
import { dumps, JsonError, loads } from "./python/json.ts";
import { ToolError, type Value } from "./python/values.ts";
import { kept, type Shape } from "./shapes.ts";
import { toolsOf } from "./tool.ts";
import type { DatasetContent, Derivation, Task } from "./wire.ts";

/** Says what is wrong with a data set and where, or returns null. The tools trust the records of one that passes. */
export function findDatasetFault(domain: Domain, content: DatasetContent): string | null {
  const [wanted, given] = [domain.records, content.tables].map((tables) => Object.keys(tables).sort().join(", "));
  if (wanted !== given) return `${domain.id} has the tables ${wanted}, and this has ${given || "none"}`;
  if (Object.keys(content.splits).length === 0) return "it has no tasks";
  const tasks = Object.values(content.splits).flat();
  if (
    content.domain ||
    tasks.some(({ initial_changes, actions }) => initial_changes || actions.some((one) => one.result))
  )
    return `${domain.id} has its own tools, so it takes no domain, results or initial_changes`;

  const userIds = userIdsOf(content);
  for (const table of Object.keys(domain.records)) {
    const fault = findRecordsFault(domain, table, content.tables[table] ?? [], userIds);
    if (fault) return fault;
  }
  return findSplitsFault(domain, content.splits, content);
}

function findRecordsFault(
  domain: Domain,
  table: string,
  records: [string, string][],
  userIds: Pick<Set<string>, "has">,
): string | null {
  const [schema, shape = kept] = [domain.records[table], domain.shapes?.[table]];
  for (const [id, text] of records) {
    const place = `${table}, record ${shown(id)}`;
    const value = tryLoads(text);
    const unprintable = `${place} is not an object in the form that a tool prints`;
    if (!(value instanceof Map) || dumps(value) !== text || /(?:NaN|Infinity)[,\]}]/.test(text)) return unprintable;
    const fault = schema && findSchemaFault(schema, JSON.parse(text));
    if (fault) return `${place}: ${fault}`;
    if (shape !== kept && tryShape(shape, value) !== text) return unprintable;
    const owner = value.get("user_id");
    if (typeof owner === "string" && !userIds.has(owner)) return `${place}: there is no user ${shown(owner)}`;
  }
  return null;
}

function userIdsOf({ tables }: DatasetContent): Set<string> {
  return new Set(tables.users?.map(([id]) => id));
}

/**
 * Says what is wrong with the tasks, or returns null. Without `content`, the checks that need the database are skipped.
 */
export function findSplitsFault(domain: Domain, splits: Derivation["splits"], content?: DatasetContent): string | null {
  const database = content && {
    userIds: userIdsOf(content),
    tables: loadDataset({ id: "", content: { ...content, splits: {} } }).tables,
  };
  for (const [split, tasks] of Object.entries(splits)) {
    if (new Set(tasks.map(({ id }) => id)).size < tasks.length) return `split ${split} has two tasks with one id`;
    for (const task of tasks) {
      const fault = findTaskFault(domain, task, database);
      if (fault) return `split ${split}, task ${shown(task.id)}: ${fault}`;
    }
  }
  return null;
}

function findTaskFault(domain: Domain, task: Task, database?: { userIds: Set<string>; tables: Tables }): string | null {
  const { user_id, actions, setup = [], assertions = [] } = task;
  const editionFault = domain.edition.findTaskFault(task) ?? findStartFault(task);
  if (editionFault) return editionFault;
  const unknownAction = actions.find(
    ({ name, actor }) => name !== "respond" && !toolsOf(domain, actor).some((tool) => tool.name === name),
  );
  if (unknownAction)
    return `${domain.id} has no tool ${JSON.stringify(shown(unknownAction.name))}. It may be another domain's`;
  const unknown = [...setup, ...assertions].find((call) => !findFunction(domain, call));
  if (unknown)
    return `${domain.id} has no function ${JSON.stringify(shown(unknown.name))} on the ${unknown.actor}'s side`;
  const broken = [...actions, ...setup, ...assertions, ...earlierCalls(task)].find(
    (call) => !(tryLoads(call.arguments) instanceof Map),
  );
  if (broken) return `the arguments of ${broken.name} are not an object`;

  if (!database) return null;
  if (domain.edition.tasksNameTheirUser && !database.userIds.has(user_id)) {
    return `the database has no user ${shown(user_id)}. The task may be another domain's`;
  }
  const dataFault = task.initial_data && findOwnDataFault(domain, database.tables, task);
  if (dataFault) return `in its own data, ${dataFault}`;
  const { failure } = setUp(contextOfTask(domain, database.tables, task));
  return failure ? `in its setup, ${failure}` : null;
}

/** Checks what can be said of a task's own data and history without the database. */
function findStartFault(task: Task): string | null {
  const { initial_data, history, reward_basis } = task;
  if (!initial_data && !history) return null;
  if (!reward_basis) return "only a second-edition task can have initial_data or a history";
  // A run's trace holds the whole task in one entry.
  if (utf8Length(JSON.stringify([initial_data, history])) > LIMITS.rowBytes)
    return `its own data and history are over ${LIMITS.rowBytes / 1024} KiB. Move records that tasks share to the database`;
  if (Object.values(initial_data ?? {}).some((text) => !(tryLoads(text) instanceof Map)))
    return "its own data is not an object";
  return findHistoryFault(task);
}

function findOwnDataFault(domain: Domain, shared: Tables, task: Task): string | null {
  try {
    const { tables } = contextOfTask(domain, shared, task);
    for (const [table, records] of tables) {
      const original = shared.get(table);
      const changed = records === original ? [] : [...records].filter(([id, text]) => original?.get(id) !== text);
      const fault = findRecordsFault(domain, table, changed, tables.get("users") ?? new Set());
      if (fault) return fault;
    }
    return null;
  } catch (error) {
    if (error instanceof ToolError) return error.message;
    throw error;
  }
}

function tryShape(shape: Shape, value: Value): string | null {
  try {
    return dumps(shape(value));
  } catch (error) {
    if (error instanceof ToolError) return null;
    throw error;
  }
}

function tryLoads(text: string): Value {
  try {
    return loads(text);
  } catch (error) {
    if (error instanceof JsonError) return null;
    throw error;
  }
}

const shown = (name: string) => clipped(name, 60);
