import { asNumber, ToolError, type Value } from "./values.ts";

// As in Python, two ints give an int of any size, and a float on either side gives a float.

export type Numeric = bigint | number;

export const add = operator(
  (a, b) => a + b,
  (a, b) => a + b,
);
export const subtract = operator(
  (a, b) => a - b,
  (a, b) => a - b,
);
export const multiply = operator(
  (a, b) => a * b,
  (a, b) => a * b,
);

/** Adds from left to right, starting from the int 0, as `sum` does in Python 3.11. */
export function sum(values: Value[]): Numeric {
  return values.reduce<Numeric>(add, 0n);
}

export function less(a: Value, b: Value): boolean {
  return asNumber(a) < asNumber(b);
}

export function toFloat(value: Numeric): number {
  if (typeof value === "number" || Number.isFinite(Number(value))) return Number(value);
  throw new ToolError("the number is too large");
}

export function operator(
  onInts: (a: bigint, b: bigint) => Numeric,
  onFloats: (a: number, b: number) => number,
): (a: Value, b: Value) => Numeric {
  return (left, right) => {
    const [a, b] = [asNumber(left), asNumber(right)];
    return typeof a === "bigint" && typeof b === "bigint" ? onInts(a, b) : onFloats(toFloat(a), toFloat(b));
  };
}
