import { canonicalJson } from "../../protocol/canonical-json.ts";
import type { DatasetContent, Derivation, Task } from "../../protocol/dataset.ts";
import { sha256Hex } from "../../protocol/digest.ts";
import { clipped } from "../../protocol/wording.ts";
import type { Tables } from "./database.ts";
import type { Domain } from "./domain.ts";
import { dumps, JsonError, loads } from "./python/json.ts";
import type { Value } from "./python/values.ts";

/** Ready to play. One copy serves every run in an isolate. */
export interface LoadedDataset {
  id: string;
  policy: string;
  tables: Tables;
  splits: ReadonlyMap<string, ReadonlyMap<string, Task>>;
}

export function loadDataset(id: string, { policy, tables, splits }: DatasetContent): LoadedDataset {
  const byId = (tasks: Task[]) => new Map(tasks.map((task) => [task.id, task]));
  return {
    id,
    policy,
    tables: new Map(Object.entries(tables).map(([name, records]) => [name, new Map(records)])),
    splits: new Map(Object.entries(splits).map(([name, tasks]) => [name, byId(tasks)])),
  };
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
  for (const [table, shape] of Object.entries(domain.records)) {
    for (const [id, text] of content.tables[table] ?? []) {
      const place = `${table}, record ${shown(id)}`;
      const value = tryLoads(text);
      if (!(value instanceof Map) || dumps(value) !== text || /(?:NaN|Infinity)[,\]}]/.test(text)) {
        return `${place} is not an object in the form that a tool prints`;
      }
      const issue = shape.safeParse(JSON.parse(text)).error?.issues[0];
      if (issue) return `${place}: ${issue.path.map(String).map(shown).join(".")} is not valid. ${issue.message}`;
      const owner = value.get("user_id");
      if (typeof owner === "string" && !userIds.has(owner)) return `${place}: there is no user ${shown(owner)}`;
    }
  }
  return findSplitsFault(domain, content.splits, userIds);
}

export function userIdsOf({ tables }: DatasetContent): Set<string> {
  return new Set(tables.users?.map(([id]) => id));
}

/** `userIds` is left out when the database is not at hand. */
export function findSplitsFault(domain: Domain, splits: Derivation["splits"], userIds?: Set<string>): string | null {
  for (const [split, tasks] of Object.entries(splits)) {
    if (new Set(tasks.map(({ id }) => id)).size < tasks.length) return `split ${split} has two tasks with one id`;
    for (const { id, user_id, actions } of tasks) {
      const place = `split ${split}, task ${shown(id)}`;
      const stranger = actions.find(
        ({ name }) => name !== "respond" && !domain.tools.some((tool) => tool.name === name),
      );
      if (stranger)
        return `${place}: ${domain.id} has no tool ${JSON.stringify(shown(stranger.name))}. It may be another domain's`;
      const broken = actions.find((action) => !(tryLoads(action.arguments) instanceof Map));
      if (broken) return `${place}: the arguments of ${broken.name} are not an object`;
      if (userIds && !userIds.has(user_id)) {
        return `${place}: the database has no user ${shown(user_id)}. The task may be another domain's`;
      }
    }
  }
  return null;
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
