import { deepFreeze } from "../../core/episode/shared-data.ts";
import type { RecordChanges } from "../../core/protocol/tool-calls.ts";
import type { Domain } from "./domain.ts";
import type { Edition } from "./editions/edition.ts";
import { patched, REMOVED } from "./patch.ts";
import { dumps, loads } from "./python/json.ts";
import { asDict, type Dict, find, type Value } from "./python/values.ts";
import { kept, printAs, type Shape } from "./shapes.ts";

/**
 * A data set's records by table and id, each as the text that a tool shows. All runs share them, and none may change
 * them.
 */
export type Tables = ReadonlyMap<string, ReadonlyMap<string, string>>;

/**
 * The records that differ from the data set's, keyed by "table/id". A run's state keeps nothing else of the database.
 * The first edition stores a record's whole text, which its sealed digests cover. The second stores a patch to the data
 * set's text.
 */
export type Changes = Readonly<Record<string, string>>;

/**
 * Extracts the few fields of a record that a search needs. `scan` caches by this function's identity, so define it
 * once.
 */
export type Summarize<Summary> = (record: Dict) => Summary;

const summaries = new WeakMap<object, Map<Summarize<unknown>, [string, unknown][]>>();

/** One tool call's view of a run's database. A record is parsed only if it is asked for. */
export class Database {
  readonly #edition: Edition;
  readonly #tables: Tables;
  readonly #shapes: Record<string, Shape> | undefined;
  #changes: Changes;
  readonly #edited = new Map<string, Dict>();

  constructor({ edition, shapes }: Pick<Domain, "edition" | "shapes">, tables: Tables, changes: Changes) {
    this.#edition = edition;
    this.#shapes = shapes;
    this.#tables = tables;
    this.#changes = changes;
  }

  text(table: string, id: Value): string | undefined {
    const original = find(this.#table(table), id);
    return typeof id === "string" ? patched(original, this.#changes[`${table}/${id}`]) : undefined;
  }

  /** Returns a parsed copy of a record. Changes to the copy are not saved. */
  read(table: string, id: Value): Dict | undefined {
    const text = this.text(table, id);
    return text === undefined ? undefined : asDict(loads(text));
  }

  /**
   * Returns a record to change in place. `changes()` saves it, and until then `text`, `read` and `scan` show the old
   * version.
   */
  edit(table: string, id: Value): Dict | undefined {
    const record = (typeof id === "string" && this.#edited.get(`${table}/${id}`)) || this.read(table, id);
    if (record) this.put(table, String(id), record);
    return record;
  }

  put(table: string, id: string, record: Dict): void {
    this.#edited.set(`${table}/${id}`, record);
  }

  /** Saves a record from its text. Unlike with `put`, every later read sees the change at once. */
  replace(table: string, id: string, text: string): void {
    if (text === this.text(table, id)) return;
    const change = this.#edition.storeChange(this.#table(table).get(id), text);
    this.#changes = { ...this.#changes, [`${table}/${id}`]: change };
  }

  /** Formats a record as a tool prints it. */
  show(table: string, record: Value): string {
    return printAs(this.#shapes?.[table] ?? kept, record);
  }

  /**
   * Summarizes a table's records in file order, leaving out any that the run has added. The summaries of unchanged
   * records are cached across runs.
   */
  scan<Summary>(table: string, summarize: Summarize<Summary>): [id: string, summary: Summary][] {
    const records = this.#table(table);
    const known = summaries.get(records) ?? new Map();
    const of = (text: string) => summarize(asDict(loads(text)));
    const original: [string, Summary][] =
      known.get(summarize) ?? deepFreeze([...records].map(([id, text]) => [id, of(text)]));
    summaries.set(records, known.set(summarize, original));
    if (!Object.keys(this.#changes).some((key) => key.startsWith(`${table}/`))) return original;
    return original.map(([id, summary]) => [
      id,
      `${table}/${id}` in this.#changes ? of(this.text(table, id) ?? "") : summary,
    ]);
  }

  /**
   * Saves the edited records, and returns all of the run's changes. If this call changed nothing, the result is the
   * same object that the constructor was given, so callers can compare by identity.
   */
  changes(): Changes {
    for (const [key, record] of this.#edited) {
      const [table, id] = splitKey(key);
      this.replace(table, id, this.show(table, record));
    }
    return this.#changes;
  }

  #table(name: string): ReadonlyMap<string, string> {
    const table = this.#tables.get(name);
    if (!table) throw new Error(`The data set has no table ${name}.`);
    return table;
  }
}

export function splitKey(key: string): [table: string, id: string] {
  const slash = key.indexOf("/");
  return [key.slice(0, slash), key.slice(slash + 1)];
}

export function recordAt(tables: Tables, changes: Changes, key: string): string | undefined {
  const [table, id] = splitKey(key);
  return patched(tables.get(table)?.get(id), changes[key]);
}

export type DatabaseContext = { domain: Pick<Domain, "edition">; tables: Tables };

/** A record as the grader compares it. */
export function recordIn({ domain, tables }: DatabaseContext, changes: Changes, key: string): Value | undefined {
  const text = recordAt(tables, changes, key);
  const record = text === undefined ? undefined : loads(text);
  return record && (domain.edition.comparable?.(record) ?? record);
}

/** Lists the keys of the records that differ between two sets of changes. The order of a record's fields is ignored. */
export function differingKeys(context: DatabaseContext, a: Changes, b: Changes): string[] {
  const compared = (changes: Changes, key: string) => dumps(recordIn(context, changes, key) ?? null, true);
  return Object.keys({ ...a, ...b })
    .sort()
    .filter(
      (key) =>
        recordAt(context.tables, a, key) !== recordAt(context.tables, b, key) && compared(a, key) !== compared(b, key),
    );
}

/** Lays whole records over a run's changes. If none of them is new, the result is the same object. */
export function withRecords({ domain, tables }: DatabaseContext, changes: Changes, records: RecordChanges): Changes {
  const stored = records.flatMap(([table, id, text]) => {
    const key = `${table}/${id}`;
    if (recordAt(tables, changes, key) === (text ?? undefined)) return [];
    return [[key, text === null ? REMOVED : domain.edition.storeChange(tables.get(table)?.get(id), text)]];
  });
  return stored.length > 0 ? { ...changes, ...Object.fromEntries(stored) } : changes;
}

/** The inverse of `withRecords`. */
export function asRecords(tables: Tables, changes: Changes): RecordChanges {
  return Object.keys(changes).map((key) => [...splitKey(key), recordAt(tables, changes, key) ?? null]);
}
