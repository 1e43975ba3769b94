import { canonicalJson } from "../../core/protocol/canonical-json.ts";
import type { DatasetContent, Derivation, Task } from "../../core/protocol/dataset.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { clipped } from "../../core/protocol/wording.ts";
import type { Tables } from "./database.ts";
import type { Domain } from "./domain.ts";
import { findFunction, setUp } from "./environment.ts";
import { dumps, JsonError, loads } from "./python/json.ts";
import { ToolError, type Value } from "./python/values.ts";
import { kept, type Shape } from "./shapes.ts";
import { toolsOf } from "./tool.ts";

/** Ready to play. One copy serves every run in an isolate. */
export interface LoadedDataset extends Pick<DatasetContent, "scenario_id" | "edition"> {
  id: string;
  userGuidelines: string | undefined;
  policy: string;
  tables: Tables;
  splits: ReadonlyMap<string, ReadonlyMap<string, Task>>;
}

export function loadDataset(id: string, content: DatasetContent): LoadedDataset {
  const { scenario_id, edition, policy, user_guidelines, tables, splits } = content;
  const byId = (tasks: Task[]) => new Map(tasks.map((task) => [task.id, task]));
  return {
    ...{ id, scenario_id, edition, policy, userGuidelines: user_guidelines },
    tables: new Map(Object.entries(tables).map(([name, records]) => [name, new Map(records)])),
    splits: new Map(Object.entries(splits).map(([name, tasks]) => [name, byId(tasks)])),
  };
}

const byPosition = new WeakMap<object, ReadonlyMap<string, Task>>();

/** A split's tasks, by the ids that runs know them by. */
export function tasksOf(domain: Domain, { splits }: LoadedDataset, split: string): ReadonlyMap<string, Task> {
  const tasks = splits.get(split) ?? new Map<string, Task>();
  if (!domain.hidesTaskIds) return tasks;
  const numbered = byPosition.get(tasks) ?? new Map([...tasks.values()].map((task, index) => [String(index), task]));
  byPosition.set(tasks, numbered);
  return numbered;
}

/** The text that is stored, and the id that follows from it. */
export function identify(content: DatasetContent): { id: string; text: string } {
  const text = canonicalJson(content);
  return { id: `ds_${sha256Hex(text).slice(0, 32)}`, text };
}

export function derive(base: DatasetContent, { splits }: Pick<Derivation, "splits">): DatasetContent {
  const merged = Object.entries(splits).map(([name, tasks]) => {
    const earlier = Object.hasOwn(base.splits, name) ? (base.splits[name] ?? []) : [];
    return [name, [...new Map([...earlier, ...tasks].map((task) => [task.id, task])).values()]];
  });
  return { ...base, splits: { ...base.splits, ...Object.fromEntries(merged) } };
}

/** What is wrong with a data set and where, or null. Afterwards the tools can trust its records. */
export function findDatasetFault(domain: Domain, content: DatasetContent): string | null {
  const [wanted, given] = [domain.records, content.tables].map((tables) => Object.keys(tables).sort().join(", "));
  if (wanted !== given) return `${domain.id} has the tables ${wanted}, and this has ${given || "none"}`;
  if (Object.keys(content.splits).length === 0) return "it has no tasks";

  const userIds = userIdsOf(content);
  for (const [table, schema] of Object.entries(domain.records)) {
    const shape = domain.shapes?.[table] ?? kept;
    for (const [id, text] of content.tables[table] ?? []) {
      const place = `${table}, record ${shown(id)}`;
      const value = tryLoads(text);
      const unprintable = `${place} is not an object in the form that a tool prints`;
      if (!(value instanceof Map) || dumps(value) !== text || /(?:NaN|Infinity)[,\]}]/.test(text)) return unprintable;
      const issue = schema.safeParse(JSON.parse(text)).error?.issues[0];
      if (issue) return `${place}: ${issue.path.map(String).map(shown).join(".")} is not valid. ${issue.message}`;
      if (shape !== kept && tryShape(shape, value) !== text) return unprintable;
      const owner = value.get("user_id");
      if (typeof owner === "string" && !userIds.has(owner)) return `${place}: there is no user ${shown(owner)}`;
    }
  }
  return findSplitsFault(domain, content.splits, content);
}

export function userIdsOf({ tables }: DatasetContent): Set<string> {
  return new Set(tables.users?.map(([id]) => id));
}

/** `content` is left out when the database is not at hand. */
export function findSplitsFault(domain: Domain, splits: Derivation["splits"], content?: DatasetContent): string | null {
  const database = content && {
    userIds: userIdsOf(content),
    tables: loadDataset("", { ...content, splits: {} }).tables,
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
  if (Boolean(domain.edition) !== Boolean(task.reward_basis))
    return "a task has a reward_basis in the second edition, and only there";
  const stranger = actions.find(
    ({ name, actor }) => name !== "respond" && !toolsOf(domain, actor).some((tool) => tool.name === name),
  );
  if (stranger) return `${domain.id} has no tool ${JSON.stringify(shown(stranger.name))}. It may be another domain's`;
  const unknown = [...setup, ...assertions].find((call) => !findFunction(domain, call));
  if (unknown)
    return `${domain.id} has no function ${JSON.stringify(shown(unknown.name))} on the ${unknown.actor}'s side`;
  const broken = [...actions, ...setup, ...assertions].find((call) => !(tryLoads(call.arguments) instanceof Map));
  if (broken) return `the arguments of ${broken.name} are not an object`;

  if (!database) return null;
  // In the second edition it is only a guess, for the diagnosis.
  if (!domain.edition && !database.userIds.has(user_id)) {
    return `the database has no user ${shown(user_id)}. The task may be another domain's`;
  }
  const { failure } = setUp({ domain, tables: database.tables, task });
  return failure ? `in its setup, ${failure}` : null;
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
