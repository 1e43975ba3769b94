import { dumps } from "./python/json.ts";
import { asDict, asList, asText, str, ToolError, type Value } from "./python/values.ts";

// The second edition holds its records in typed models. A shape does what such a model does to a value: it puts the
// fields in their order, fills in the absent ones, drops the unknown ones and tells reals from integers.

/** A shape is given `undefined` for an absent field. It throws a ToolError for a value that the model would reject. */
export interface Shape {
  (value: Value | undefined): Value;
  /** Prints the shaped value as JSON without building it first. It is optional, and exists only for speed. */
  print?(value: Value | undefined): string;
}

export function printAs(shape: Shape, value: Value | undefined): string {
  return shape.print?.(value) ?? dumps(shape(value));
}

/** Keeps any value as it is, with null for an absent one. Upstream does not check what a tool assigns to a field. */
export const kept: Shape = (value) => value ?? null;
export const real: Shape = (value) => (typeof value === "bigint" ? Number(value) : (value ?? null));
export const integral: Shape = (value) =>
  typeof value === "number" && Number.isInteger(value) ? BigInt(value) : (value ?? null);

export const string: Shape = (value) => asText(present(value));

/** Converts to a float. It also accepts a boolean, and numeric text such as "152". */
export const number: Shape = (value) => {
  const given = present(value);
  const isNumeric =
    typeof given === "string"
      ? /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i.test(given)
      : typeof given !== "object";
  if (isNumeric && Number.isFinite(Number(given))) return Number(given);
  throw new ToolError("expected a number");
};

export const whole: Shape = (value) => {
  const given = typeof value === "bigint" ? value : integral(number(value));
  if (typeof given === "bigint") return given;
  throw new ToolError("expected a whole number");
};

/** Converts to a boolean. It also accepts 0, 1 and words such as "yes" and "off". */
export const boolean: Shape = (value) => {
  const word = str(present(value));
  if (/^(?:true|1(?:\.0)?|yes|on|t|y)$/i.test(word)) return true;
  if (/^(?:false|0(?:\.0)?|no|off|f|n)$/i.test(word)) return false;
  throw new ToolError("expected true or false");
};

export function among(...choices: Value[]): Shape {
  return (value) => {
    if (choices.includes(present(value))) return present(value);
    throw new ToolError(`expected one of ${choices.map(str).join(", ")}`);
  };
}

export function orElse(fallback: Value, shape: Shape = kept): Shape {
  return (value) => shape(value === undefined ? fallback : value);
}

export function nullable(shape: Shape): Shape {
  return (value) => (value === undefined || value === null ? null : shape(value));
}

export function each(shape: Shape): Shape {
  const print = (value: Value | undefined) =>
    `[${asList(value ?? [])
      .map((item) => printAs(shape, item))
      .join(", ")}]`;
  return Object.assign((value: Value | undefined) => asList(value ?? []).map((item) => shape(item)), { print });
}

export function eachValue(shape: Shape): Shape {
  return (value) => new Map([...asDict(present(value))].map(([key, member]) => [key, shape(member)]));
}

/** Shapes a record to exactly these fields, in this order. A field that is listed by name alone is `kept` as it is. */
export function fields(...listed: (string | Record<string, Shape>)[]): Shape {
  const shapes = listed.flatMap((one) => (typeof one === "string" ? [[one, kept] as const] : Object.entries(one)));
  const labelled = shapes.map(([name, shape]) => ({ name, shape, label: `${dumps(name)}: ` }));
  const reshape = (value: Value | undefined) => {
    const given = asDict(present(value));
    return new Map(shapes.map(([name, shape]) => [name, inField(name, () => shape(given.get(name)))]));
  };
  const print = (value: Value | undefined) => {
    const given = asDict(present(value));
    return `{${labelled.map(({ name, shape, label }) => label + printAs(shape, given.get(name))).join(", ")}}`;
  };
  return Object.assign(reshape, { print });
}

/** Shapes a record whose set of fields varies. The fields in `names` come first, and the others keep their order. */
export function leading(names: string[], shapes: Record<string, Shape> = {}): Shape {
  return (value) => {
    const given = asDict(present(value));
    const order = new Set([...names.filter((name) => given.has(name)), ...given.keys()]);
    return new Map(
      [...order].map((name) => [name, ((Object.hasOwn(shapes, name) && shapes[name]) || kept)(given.get(name))]),
    );
  };
}

export function inField<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ToolError ? new ToolError(`invalid ${name}: ${error.message}`) : error;
  }
}

function present(value: Value | undefined): Value {
  if (value === undefined) throw new ToolError("it is missing");
  return value;
}
