import { inspect } from "node:util";
import { isJsonObject, type JsonObject } from "../../../core/protocol/json.ts";
import type { RecordChanges } from "../../../core/protocol/tool-calls.ts";
import type { Tables } from "./messages.ts";
import { findNonJson, ToolFault } from "./tool-faults.ts";

/** The `db` of TypeScript tools. It tells what a call changed, at the cost of the records that the call touched. */
export class TrackedDatabase {
  readonly db: JsonObject = {};
  readonly #originals: Ledger[];
  #ledgers = new Map<string, Ledger>();

  constructor(tables: Tables) {
    this.#originals = Object.entries(tables).map(([name, records]) => new Ledger(name, records));
  }

  /** Returns to the data set's records, and lays a run's changes over them. */
  reset(changes: RecordChanges): void {
    for (const ledger of this.#originals) ledger.reset();
    this.#ledgers = new Map(this.#originals.map((ledger) => [ledger.name, ledger]));
    for (const [name, id, text] of changes) this.#ledgerOf(name).lay(id, text);
    for (const name of Object.keys(this.db)) delete this.db[name];
    for (const [name, { table }] of this.#ledgers) this.db[name] = table;
  }

  changes(): RecordChanges {
    const names = new Set([...this.#ledgers.keys(), ...Object.keys(this.db)]);
    return [...names].flatMap((name) => this.#ledgerOf(name).changes(this.db[name] ?? {}));
  }

  #ledgerOf(name: string): Ledger {
    const ledger = this.#ledgers.get(name) ?? new Ledger(name, []);
    this.#ledgers.set(name, ledger);
    return ledger;
  }
}

/**
 * Keeps a table's original records. A call gets its own plain copy of a record when it first reaches it. So the copies
 * are all that it can have changed, and one that a tool holds on to is no part of a later call's table.
 */
class Ledger {
  readonly name: string;
  readonly table: JsonObject;
  readonly #originals: Map<string, unknown>;
  readonly #originalIds: string[];
  /** The records that earlier calls changed. Undefined stands for one that they deleted. */
  readonly #laid = new Map<string, unknown>();
  readonly #copies = new Map<string, unknown>();
  /** An original id that is deleted and set again is in both of these, since it has moved to the end. */
  readonly #removed = new Set<string>();
  readonly #appended = new Set<string>();

  constructor(name: string, records: Tables[string]) {
    this.name = name;
    this.#originals = new Map(records.map(([id, text]) => [id, JSON.parse(text)]));
    this.#originalIds = inObjectOrder([...this.#originals.keys()]);
    // console.log looks past a proxy to its target.
    const target = { [inspect.custom]: () => ({ ...this.table }) };
    this.table = new Proxy(target, {
      get: (_, id, receiver) => (this.#has(id) ? this.#get(id) : Reflect.get(Object.prototype, id, receiver)),
      has: (_, id) => this.#has(id) || id in Object.prototype,
      set: (_, id, record) => typeof id === "string" && this.#set(id, record),
      defineProperty: (_, id, field) => typeof id === "string" && "value" in field && this.#set(id, field.value),
      deleteProperty: (_, id) => !this.#has(id) || this.#delete(id),
      ownKeys: () => this.#ids(),
      // With accessors, listing the ids copies no record.
      getOwnPropertyDescriptor: (_, id) =>
        this.#has(id)
          ? { get: () => this.#get(id), set: (record) => this.#set(id, record), enumerable: true, configurable: true }
          : undefined,
      preventExtensions: () => false,
    });
  }

  reset(): void {
    for (const each of [this.#laid, this.#copies, this.#removed, this.#appended]) each.clear();
  }

  /** Applies a change that an earlier call made. */
  lay(id: string, text: string | null): void {
    this.#laid.set(id, text === null ? undefined : JSON.parse(text));
    if (text === null) this.#delete(id);
    else if (!this.#has(id)) this.#appended.add(id);
  }

  /** Compares the records before the call with `table`, which a tool may have put in this one's place. */
  changes(table: unknown): RecordChanges {
    if (!isJsonObject(table) || ![Object.prototype, null].includes(Object.getPrototypeOf(table))) {
      throw new ToolFault(`left the table "${this.name}" as something other than a plain object of records by id.`);
    }
    const ids =
      table === this.table
        ? [...this.#copies.keys(), ...this.#removed]
        : [...this.#originals.keys(), ...this.#laid.keys(), ...Object.keys(table)];
    return [...new Set(ids)].flatMap((id): RecordChanges => {
      const record = Object.hasOwn(table, id) ? table[id] : undefined;
      const before = this.#before(id);
      if (isSame(record, before)) return [];
      const text = this.#textOf(id, record);
      return text === JSON.stringify(before) ? [] : [[this.name, id, text]];
    });
  }

  #textOf(id: string, record: unknown): string | null {
    if (record === undefined) return null;
    const fault = findNonJson(record);
    if (!fault) return JSON.stringify(record);
    const remedy = "Store only plain objects, arrays, strings, finite numbers, booleans and null.";
    throw new ToolFault(`left db["${this.name}"]["${id}"] with a value that is not JSON: ${fault}. ${remedy}`);
  }

  #before(id: string): unknown {
    return this.#laid.has(id) ? this.#laid.get(id) : this.#originals.get(id);
  }

  #has(id: string | symbol): id is string {
    return typeof id === "string" && (this.#appended.has(id) || (this.#originals.has(id) && !this.#removed.has(id)));
  }

  #get(id: string): unknown {
    if (!this.#copies.has(id)) this.#copies.set(id, copyOf(this.#before(id)));
    return this.#copies.get(id);
  }

  #set(id: string, record: unknown): true {
    if (!this.#has(id)) this.#appended.add(id);
    this.#copies.set(id, record);
    return true;
  }

  #delete(id: string): true {
    this.#removed.add(id);
    this.#appended.delete(id);
    this.#copies.delete(id);
    return true;
  }

  #ids(): string[] {
    const kept = this.#originalIds.filter((id) => !this.#removed.has(id));
    return this.#appended.size === 0 ? kept : inObjectOrder([...kept, ...this.#appended]);
  }
}

/** A plain object lists the keys that look like array indexes first, in numeric order. */
function inObjectOrder(ids: string[]): string[] {
  return Object.keys(Object.fromEntries(ids.map((id) => [id, null])));
}

// A scan copies and compares every record, and these two do that several times faster than a trip through JSON.

function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isJsonObject(value)) return value;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = copyOf(copy[key]);
  return copy;
}

function isSame(value: unknown, json: unknown): boolean {
  if (Array.isArray(json)) {
    return Array.isArray(value) && value.length === json.length && json.every((each, at) => isSame(value[at], each));
  }
  if (!isJsonObject(json)) return value === json;
  if (!isJsonObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return false;
  const keys = Object.keys(value);
  let count = 0;
  for (const key in json) if (key !== keys[count++] || !isSame(value[key], json[key])) return false;
  return count === keys.length;
}
