import { clipped } from "../../protocol/wording.ts";
import type { StepBudget } from "./cel-budget.ts";

/** A mistake in an expression, or a value that it cannot use. `&&`, `||`, `all` and `exists` may absorb one. */
export class CelError extends Error {}

/** The database or one of its tables. A member is loaded when it is first read. */
export class LazyMap {
  readonly keys: () => Iterable<string>;
  readonly #load: (key: string) => unknown;
  readonly #loaded = new Map<string, unknown>();

  constructor(keys: () => Iterable<string>, load: (key: string) => unknown) {
    this.keys = keys;
    this.#load = load;
  }

  get(key: string): unknown {
    if (!this.#loaded.has(key)) this.#loaded.set(key, this.#load(key));
    return this.#loaded.get(key);
  }
}

/** A value's type, as messages word it. */
export type Kind = "a bool" | "a number" | "text" | "null" | "a list" | "a map" | "a timestamp" | "a duration";

export function kindOf(value: unknown): Kind {
  if (typeof value === "boolean") return "a bool";
  if (typeof value === "number") return "a number";
  if (typeof value === "string") return "text";
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Date) return "a timestamp";
  // The library does not export its class for durations.
  return Reflect.get(value, Symbol.toStringTag) === "google.protobuf.Duration" ? "a duration" : "a map";
}

/** A map's member, or undefined if it has none. What an object inherits is no member. */
export function memberOf(map: unknown, key: unknown, budget: StepBudget): unknown {
  if (typeof key !== "string" && typeof key !== "number") return undefined;
  // JSON writes every key as text, so the id 7 is found under "7".
  const name = String(key);
  budget.spendOnText(name.length);
  if (map instanceof LazyMap) return map.get(name);
  return Object.getOwnPropertyDescriptor(map, name)?.value;
}

export function keysOf(map: unknown, budget: StepBudget): string[] {
  const keys = map instanceof LazyMap ? [...map.keys()] : Object.keys(map as object);
  budget.spend(keys.length);
  return keys;
}

export function equal(a: unknown, b: unknown, budget: StepBudget): boolean {
  budget.spend(1);
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return false;
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b) === 0;
  if (typeof a === "string" && typeof b === "string") budget.spendOnText(Math.min(a.length, b.length));
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => equal(item, b[index], budget));
  }
  if (kind !== "a map") return a?.valueOf() === b?.valueOf();
  const keys = keysOf(a, budget);
  return (
    keys.length === keysOf(b, budget).length &&
    keys.every((key) => {
      const other = memberOf(b, key, budget);
      return other !== undefined && equal(memberOf(a, key, budget), other, budget);
    })
  );
}

const ABSOLUTE_SLACK = 1e-9;
const RELATIVE_SLACK = 1e-14;

/** Ignores the rounding of binary fractions, so that prices of 0.1 and 0.2 do not add up to more than 0.3. */
export function compareNumbers(a: number, b: number): number {
  if (Number.isInteger(a) && Number.isInteger(b)) return a - b;
  const slack = Math.max(ABSOLUTE_SLACK, RELATIVE_SLACK * Math.min(Math.abs(a), Math.abs(b)));
  return Math.abs(a - b) <= slack ? 0 : a - b;
}

const SHOWN_CHARS = 60;

/** A value as a message shows it. */
export function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(clipped(value, SHOWN_CHARS));
  return typeof value === "object" ? kindOf(value) : String(value);
}

/** The source of a part of an expression, as a message shows it. */
export function sourceOf({ input, start, end }: { input: string; start: number; end: number }): string {
  return clipped(input.slice(start, end), 2 * SHOWN_CHARS);
}
