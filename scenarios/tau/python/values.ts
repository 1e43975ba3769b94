import { floatText } from "./numbers.ts";

/**
 * A JSON value as Python holds it, since τ-bench's outputs and grades depend on that. An int is a bigint and a float is
 * a number, so 10 is not 10.0. A dict is a Map, which keeps "42" in its place and has no __proto__.
 */
export type Value = null | boolean | string | bigint | number | Value[] | Dict;
export type Dict = Map<string, Value>;

/** Ends a tool call with `Error: ` and this message. Changes that were made before it stay. */
export class ToolError extends Error {}

export function dict(members: Record<string, Value>): Dict {
  return new Map(Object.entries(members));
}

/** Looks up nested keys like Python's `value[a][b]`, and throws a ToolError if one is missing. */
export function at(value: Value, ...keys: Value[]): Value {
  return keys.reduce((inner, key) => {
    const member = find(asDict(inner), key);
    if (member === undefined) throw new ToolError(`missing key ${repr(key)}`);
    return member;
  }, value);
}

/** Looks up a key like Python's `members.get(key)`. A number or null matches nothing, and a list or a dict throws. */
export function find<T>(members: ReadonlyMap<string, T>, key: Value): T | undefined {
  if (Array.isArray(key) || key instanceof Map) throw misuse("an id", key);
  return typeof key === "string" ? members.get(key) : undefined;
}

export function asDict(value: Value): Dict {
  if (value instanceof Map) return value;
  throw misuse("an object", value);
}

export function asList(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  throw misuse("an array", value);
}

export function asText(value: Value): string {
  if (typeof value === "string") return value;
  throw misuse("a string", value);
}

export function asNumber(value: Value): bigint | number {
  if (typeof value === "boolean") return BigInt(value);
  if (typeof value === "bigint" || typeof value === "number") return value;
  throw misuse("a number", value);
}

/** Returns what Python's `for` and `len` see: a list's items, a string's characters or a dict's keys. */
export function items(value: Value): Value[] {
  if (typeof value === "string") return [...value];
  return value instanceof Map ? [...value.keys()] : asList(value);
}

/** Compares like Python's `==`, by which 10 equals 10.0. */
export function equal(a: Value | undefined, b: Value | undefined): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (a instanceof Map) {
    return b instanceof Map && a.size === b.size && [...a].every(([key, member]) => equal(member, b.get(key)));
  }
  return isNumeric(a) && isNumeric(b) ? asNumber(a) <= asNumber(b) && asNumber(a) >= asNumber(b) : a === b;
}

/** Converts to ordinary JSON values. `instead` may return a replacement for any nested member. */
export function toPlain(value: Value, instead?: (member: Value, key: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => instead?.(item, "") ?? toPlain(item, instead));
  if (!(value instanceof Map)) return typeof value === "bigint" ? Number(value) : value;
  return Object.fromEntries(
    [...value].map(([key, member]) => [key, instead?.(member, key) ?? toPlain(member, instead)]),
  );
}

/** Converts from ordinary JSON values. A whole number becomes an int. */
export function fromPlain(plain: unknown): Value {
  if (Array.isArray(plain)) return plain.map(fromPlain);
  if (typeof plain === "number") return Number.isSafeInteger(plain) ? BigInt(plain) : plain;
  if (typeof plain !== "object" || plain === null) return (plain ?? null) as Value;
  return new Map(Object.entries(plain).map(([key, member]) => [key, fromPlain(member)]));
}

/** Formats a value as Python's `str` or an f-string does. */
export function str(value: Value): string {
  return typeof value === "string" ? value : repr(value);
}

function repr(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return floatText(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  return `{${[...value].map(([key, member]) => `${quote(key)}: ${repr(member)}`).join(", ")}}`;
}

const SHORT_ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", " ": " " };

function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/[\\\p{C}\p{Z}]/gu, (char) => {
    const code = char.codePointAt(0) ?? 0;
    const [letter, digits] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return SHORT_ESCAPES[char] ?? `\\${letter}${code.toString(16).padStart(digits, "0")}`;
  });
  return mark + escaped.replaceAll(mark, `\\${mark}`) + mark;
}

function isNumeric(value: Value | undefined): value is bigint | number | boolean {
  return ["bigint", "number", "boolean"].includes(typeof value);
}

function misuse(wanted: string, given: Value): ToolError {
  const kinds: Record<string, string> = { string: "a string", boolean: "a boolean", object: "an object" };
  const kind = given === null ? "null" : Array.isArray(given) ? "an array" : (kinds[typeof given] ?? "a number");
  return new ToolError(`expected ${wanted}, but got ${kind}`);
}
