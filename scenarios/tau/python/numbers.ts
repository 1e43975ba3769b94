/** Prints a float as Python's `repr` does: the shortest digits that read back as it, with ".0" if it is whole. */
export function floatText(value: number): string {
  if (!Number.isFinite(value)) return String(value).toLowerCase().replace("infinity", "inf");
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Rounds as Python's `round(value, 2)` does: from the double's exact value, with ties going to the even digit. */
export function round2<T extends bigint | number>(value: T): T;
export function round2(value: bigint | number): bigint | number {
  if (typeof value === "bigint" || !Number.isFinite(value) || Number.isInteger(value)) return value;
  // toFixed is exact too, but takes a tie away from zero. The only ties are odd eighths.
  if (Math.abs(value * 8) % 2 !== 1) return Number(value.toFixed(2));
  const towardZero = value.toFixed(3).slice(0, -1);
  return Number(Number(towardZero.at(-1)) % 2 === 0 ? towardZero : value.toFixed(2));
}
