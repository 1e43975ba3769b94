import { asNumber, ToolError, type Value } from "./values.ts";

// Two ints give an int, of any size. With a float on either side, the result is a float.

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

/** Left to right from the int 0, as Python 3.11 adds. */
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
