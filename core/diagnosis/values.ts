import { isJsonObject, type JsonObject } from "../protocol/json.ts";
import { tryParseJson } from "../protocol/parse-json.ts";
import { clipped } from "../protocol/wording.ts";
import type { Case } from "./goal.ts";
import { sentencesOf } from "./speech.ts";
import { mentions } from "./words.ts";

// People say "the blue one" or "the Visa ending 7238", so a value is known by its record's fields as well as by itself.

type Leaf = string | number | boolean;

/** One place at which a call's arguments differ from the reference's. A side that lacks it is undefined. */
export interface Difference {
  /** Such as "flights[0].date". */
  path: string;
  right: Leaf | undefined;
  wrong: Leaf | undefined;
}

/** The ways in which a conversation may refer to one value and not to another. */
export interface Names {
  /** Any one of these is enough: the value itself, a price, a date, four digits of a card. */
  marks: string[];
  /** Most of these are needed: a colour, a size, a kind. */
  traits: string[];
  /** What to call it in a headline. */
  label: string;
  price?: number;
}

/** In the reference's order. Of two lists, what only one of them has says more than the first place at which they part. */
export function differencesBetween(right: unknown, wrong: unknown, path = ""): Difference[] {
  if (isJsonObject(right) && isJsonObject(wrong))
    return Object.keys(right).flatMap((key) =>
      differencesBetween(right[key], wrong[key], path ? `${path}.${key}` : key),
    );
  if (!Array.isArray(right) || !Array.isArray(wrong)) {
    const [one, other] = [keyOf(right), keyOf(wrong)];
    return one === other ? [] : [{ path, right: one, wrong: other }];
  }
  const surplus = [...wrong.entries()];
  const missing = right.filter((item) => {
    const same = surplus.findIndex(([, other]) => differencesBetween(item, other).length === 0);
    return same < 0 || surplus.splice(same, 1).length === 0;
  });
  return Array.from({ length: Math.max(missing.length, surplus.length) }, (_, at) => {
    const [index, item] = surplus[at] ?? [];
    return differencesBetween(missing[at], item, index === undefined ? path : `${path}[${index}]`);
  }).flat();
}

export function leavesIn(value: unknown): Leaf[] {
  if (value === null || value === undefined) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leavesIn) : [value as Leaf];
}

/** A record in a list goes by its first field. */
function keyOf(value: unknown): Leaf | undefined {
  if (value === null || value === undefined) return undefined;
  return typeof value === "object" ? keyOf(Object.values(value)[0]) : (value as Leaf);
}

/** The records that a run's outputs and its task hold, by every id that they are filed under or begin with. */
export class Records {
  readonly #byId = new Map<string, JsonObject>();

  constructor({ calls, goal }: Case) {
    for (const text of new Set([...calls.map(({ output }) => output), ...goal.records])) {
      if (/^[[{]/.test(text)) this.#add(tryParseJson(text));
    }
  }

  /** What people call the thing with this id, such as "Desk Lamp". */
  titleOf(id: unknown): string | undefined {
    const name = this.#byId.get(String(id))?.name;
    return typeof name === "string" ? name : undefined;
  }

  /** The titles of the things that some arguments name. */
  titlesIn(value: unknown): string[] {
    return [...new Set(leavesIn(value).flatMap((leaf) => this.titleOf(leaf) ?? []))];
  }

  /** The names that tell `value` from `other`. */
  namesOf(value: Leaf | undefined, other: Leaf | undefined): Names {
    if (value === undefined) return { marks: [], traits: [], label: "nothing" };
    const record = this.#byId.get(String(value));
    const theirs = new Set(leavesOf(this.#byId.get(String(other))));
    const own = leavesOf(record).filter((leaf) => !theirs.has(leaf) && leaf !== value);
    const isMark = (leaf: string) => /^(?:\d{2,6}\.\d\d?|\d{4}(?:-\d\d-\d\d)?)$/.test(leaf);
    const price = typeof record?.price === "number" ? record.price : undefined;
    const title = this.titleOf(value);
    return {
      marks: [...spellingsOf(value), ...own.filter(isMark)],
      traits: own.filter((leaf) => /^[a-z]|^\d{1,4} ?[a-z-]/i.test(leaf) && leaf.length < 40),
      label: title ? `${title} ${value}` : clipped(String(value), 60),
      price,
    };
  }

  #add(value: unknown, key?: string, title?: unknown): void {
    if (typeof value !== "object" || value === null) return;
    const fields = value as JsonObject;
    const name = typeof fields.name === "string" ? fields.name : title;
    if (isJsonObject(value)) {
      const ownIds = Object.entries(value).flatMap(([field, id]) =>
        /(?:^|_)(?:id|number)$/.test(field) ? String(id) : [],
      );
      // Of several ids, the last is the most particular: an item's comes after its product's.
      const id =
        key !== undefined && /\d/.test(key) ? key : typeof fields.name === "string" ? ownIds.at(-1) : ownIds[0];
      const known = id === undefined ? undefined : this.#byId.get(id);
      if (id !== undefined) this.#byId.set(id, { ...(name ? { name } : {}), ...value, ...known });
    }
    for (const [field, inner] of Object.entries(value))
      this.#add(inner, Array.isArray(value) ? undefined : field, name);
  }
}

/** Whether a text refers to a value. */
export function refersTo(text: string, { marks, traits }: Names): boolean {
  if (marks.some((mark) => mentions(text, mark))) return true;
  const describes = (sentence: string) =>
    traits.filter((trait) => mentions(sentence, trait)).length > traits.length / 2;
  return describes(text) && sentencesOf(text).some(describes);
}

/** An id such as gift_card_7245904 is also known by its digits, or by the last four of them. */
function spellingsOf(value: Leaf): string[] {
  if (typeof value !== "string" || value.length < 2) return [];
  const digits = value.slice(value.lastIndexOf("_") + 1);
  return digits !== value && /^\d{5,12}$/.test(digits) ? [value, digits, digits.slice(-4)] : [value];
}

/** A record's plain fields, and those one level down. Ids, flags and lists say nothing about how people name it. */
function leavesOf(record: JsonObject | undefined, depth = 0): string[] {
  return Object.entries(record ?? {}).flatMap(([field, value]) => {
    if (/(?:^|_)id$|^(?:status|balance|amount)$/.test(field) || typeof value === "boolean" || Array.isArray(value))
      return [];
    if (isJsonObject(value)) return depth === 0 ? leavesOf(value, 1) : [];
    return value === null ? [] : [String(value)];
  });
}
