import { EvaluationError, type ParseResult, parse } from "@marcbachmann/cel-js";
import type { StepBudget } from "./cel-budget.ts";
import { CelError, compareNumbers, equal, type Kind, keysOf, kindOf, memberOf, shown } from "./cel-values.ts";

interface CelFunction {
  /** The ways to call it. The operands are `a`, `b` and `c`, in that order. */
  forms: string[];
  gives: Kind;
  /** How many characters it reads or makes. By default, those of its operands. */
  chars?: (operands: unknown[]) => number;
  /** Returns undefined for operands that it cannot take. By default, the library's function of that name is run. */
  run?: (operands: unknown[], budget: StepBudget) => unknown;
}

const LIBRARY_CALL_STEPS = 5;
const MAX_DURATION_CHARS = 40;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:\d\d)?)?$/;

const lengthOf = (value: unknown) => (typeof value === "string" ? value.length : 0);
const totalLength = (values: unknown[]) => values.reduce<number>((total, value) => total + lengthOf(value), 0);
// At worst, a search compares the whole of the sought text at each place.
const searched = ([text, sought]: unknown[]) => lengthOf(text) * (1 + lengthOf(sought) / 20);

const TIME_PARTS = ["FullYear", "Month", "Date", "DayOfMonth", "DayOfWeek", "Hours", "Minutes", "Seconds"];

/** Every function whose cost is known before it runs. The macros and `matches` are the evaluator's own. */
export const FUNCTIONS = new Map<string, CelFunction>([
  ["size", { forms: ["size(a)", "a.size()"], gives: "a number", run: size }],
  ["sum", { forms: ["sum(a)", "a.sum()"], gives: "a number", run: sum }],
  ["int", { forms: ["int(a)"], gives: "a number" }],
  ["double", { forms: ["double(a)"], gives: "a number" }],
  ["string", { forms: ["string(a)"], gives: "text" }],
  ["bool", { forms: ["bool(a)"], gives: "a bool" }],
  ["contains", { forms: ["a.contains(b)"], gives: "a bool", chars: searched }],
  ["indexOf", { forms: ["a.indexOf(b)"], gives: "a number", chars: searched }],
  ["startsWith", { forms: ["a.startsWith(b)"], gives: "a bool" }],
  ["endsWith", { forms: ["a.endsWith(b)"], gives: "a bool" }],
  ["lowerAscii", { forms: ["a.lowerAscii()"], gives: "text" }],
  ["upperAscii", { forms: ["a.upperAscii()"], gives: "text" }],
  ["trim", { forms: ["a.trim()"], gives: "text" }],
  ["substring", { forms: ["a.substring(b)", "a.substring(b, c)"], gives: "text" }],
  // Each character may become an item of the list.
  ["split", { forms: ["a.split(b)"], gives: "a list", chars: (operands) => 10 * searched(operands) }],
  [
    "join",
    {
      forms: ["a.join()", "a.join(b)"],
      gives: "text",
      chars: ([list, gap]) => (Array.isArray(list) ? totalLength(list) + list.length * (10 + lengthOf(gap)) : 0),
    },
  ],
  ["timestamp", { forms: ["timestamp(a)"], gives: "a timestamp", run: timestamp }],
  ["duration", { forms: ["duration(a)"], gives: "a duration", run: duration }],
  ...TIME_PARTS.map((part): [string, CelFunction] => [`get${part}`, { forms: [`a.get${part}()`], gives: "a number" }]),
]);

/** Writes a call in the way of `forms`. */
export function formOf(name: string, isMethod: boolean, operands: number): string {
  const names = [..."abcd"].slice(0, operands);
  return isMethod ? `a.${name}(${names.slice(1).join(", ")})` : `${name}(${names.join(", ")})`;
}

/** Returns undefined for operands that the function cannot take. */
export function callFunction(name: string, isMethod: boolean, operands: unknown[], budget: StepBudget): unknown {
  const { chars = totalLength, run } = FUNCTIONS.get(name) ?? {};
  budget.spendOnText(chars(operands));
  return run ? run(operands, budget) : inLibrary(formOf(name, isMethod, operands.length), operands, budget);
}

/** CEL keeps whole and fractional numbers apart, but JSON does not. So there is one kind here, and 7 / 2 is 3.5. */
const ON_NUMBERS: Record<string, (a: number, b: number) => number | boolean> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<": (a, b) => compareNumbers(a, b) < 0,
  "<=": (a, b) => compareNumbers(a, b) <= 0,
  ">": (a, b) => compareNumbers(a, b) > 0,
  ">=": (a, b) => compareNumbers(a, b) >= 0,
};

/** Returns undefined for operands that the operator cannot take. */
export function applyOperator(operator: string, a: unknown, b: unknown, budget: StepBudget): unknown {
  if (operator === "==" || operator === "!=") return equal(a, b, budget) === (operator === "==");
  if (operator === "in") {
    if (Array.isArray(b)) return b.some((item) => equal(a, item, budget));
    return kindOf(b) === "a map" ? memberOf(b, a, budget) !== undefined : undefined;
  }
  if (typeof a === "number" && typeof b === "number") return ON_NUMBERS[operator]?.(a, b);
  if (operator === "+" && Array.isArray(a) && Array.isArray(b)) {
    budget.spend(a.length + b.length);
    return a.concat(b);
  }
  budget.spendOnText(totalLength([a, b]));
  return inLibrary(`a ${operator} b`, [a, b], budget);
}

/** Its keys are the forms and operators of this file, so it cannot grow with what users write. */
const parsedForms = new Map<string, ParseResult>();

function inLibrary(form: string, operands: unknown[], budget: StepBudget): unknown {
  budget.spend(LIBRARY_CALL_STEPS);
  // The library would walk into a nested value to learn its type, and none of these forms takes one.
  const isNested = (value: unknown) => kindOf(value) === "a map" || Array.isArray(value);
  if (operands.some((operand) => isNested(Array.isArray(operand) ? operand[0] : operand))) return undefined;
  const run = parsedForms.get(form) ?? parse(form);
  parsedForms.set(form, run);
  const [a, b, c] = operands.map((value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value));
  try {
    const result: unknown = run({ a, b, c });
    return typeof result === "bigint" ? Number(result) : result;
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  }
}

function size([value]: unknown[], budget: StepBudget): unknown {
  if (Array.isArray(value)) return value.length;
  return kindOf(value) === "a map" ? keysOf(value, budget).length : inLibrary("size(a)", [value], budget);
}

function sum([list]: unknown[], budget: StepBudget): unknown {
  if (!Array.isArray(list)) return undefined;
  budget.spend(list.length);
  return list.reduce((total, item) => {
    if (typeof item === "number") return total + item;
    throw new CelError(`sum() adds numbers, and met ${shown(item)}. Pick them out, as in sum(items.map(i, i.price))`);
  }, 0);
}

/** Records often hold a bare date, or a time with no zone. Both are read as UTC, whatever the host's zone is. */
function timestamp([value]: unknown[], budget: StepBudget): unknown {
  if (typeof value !== "string") return inLibrary("timestamp(a)", [value], budget);
  const [, date, time = "00:00", zone = "Z"] = ISO_TIME.exec(value) ?? [];
  const moment = Date.parse(`${date}T${time}${zone}`);
  if (date && !Number.isNaN(moment)) return new Date(moment);
  throw new CelError(`timestamp() cannot read ${shown(value)}. It takes "2024-05-15" or "2024-05-15T15:00:00Z"`);
}

function duration([text]: unknown[], budget: StepBudget): unknown {
  // The library's pattern for durations takes cubic time.
  budget.spend(lengthOf(text) ** 2);
  const span = lengthOf(text) <= MAX_DURATION_CHARS && inLibrary("duration(a)", [text], budget);
  if (span) return span;
  throw new CelError(
    `duration() cannot read ${shown(text)}. It takes hours, minutes and seconds, as in "24h" or "1m30s"`,
  );
}
