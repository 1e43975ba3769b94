import type { Records } from "../../core/episode/capabilities.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import { type Changes, recordAt, splitKey, type Tables } from "./database.ts";

const views = new WeakMap<Changes, { tables: Tables; records: Records }>();

/** A run's database as rules read it. A record is parsed only if it is asked for. */
export function recordsOf(tables: Tables, changes: Changes): Records {
  const known = views.get(changes);
  if (known?.tables === tables) return known.records;
  const changed = Object.keys(changes).map(splitKey);
  const names = new Set([...tables.keys(), ...changed.map(([table]) => table)]);
  const textOf = (table: string, id: string) => recordAt(tables, changes, `${table}/${id}`);
  const records: Records = {
    tables: () => names,
    has: (table) => names.has(table),
    *ids(table) {
      const original = tables.get(table);
      const added = changed.flatMap(([name, id]) => (name === table && !original?.has(id) ? id : []));
      for (const ids of [original?.keys() ?? [], added]) for (const id of ids) if (textOf(table, id)) yield id;
    },
    get: (table, id) => parseJsonObject(textOf(table, id) ?? "") ?? undefined,
  };
  views.set(changes, { tables, records });
  return records;
}
