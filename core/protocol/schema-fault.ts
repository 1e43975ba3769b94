import type { z } from "zod";
import { clipped } from "./wording.ts";

type Issue = z.core.$ZodIssue;

/** Stands for zod's own message, so that one which a schema's author wrote can be told from it. */
const UNWORDED = "(unworded)";
const EXPECTED = "expected ";
const SHOWN_CHARS = 60;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
  null: "null",
};

/**
 * Says in plain words why a value does not fit a schema, or returns null if it does. `subject` names the value, as in
 * `task 3 has no "instruction"` and `in task 3, "outputs" should be a list, and is text`. A schema's own message of the
 * form "expected a date" is worded as "should be a date".
 */
export function findSchemaFault(schema: z.ZodType, value: unknown, subject = "it"): string | null {
  if (schema.safeParse(value).success) return null;
  const [first] = schema.safeParse(value, { reportInput: true, error: () => UNWORDED }).error?.issues ?? [];
  if (!first) return null;
  const issue = innermost(first);
  const { path } = issue;
  const last = path.at(-1);
  if (issue.input === undefined && typeof last === "string" && issue.code !== "custom") {
    return `${subject} has no ${quoted(last)}${path.length > 1 ? ` in ${fieldAt(path.slice(0, -1))}` : ""}`;
  }
  const field = issue.code === "invalid_key" ? path.slice(0, -1) : path;
  if (field.length === 0) return `${subject} ${complaintOf(issue)}`;
  return `${subject === "it" ? "" : `in ${subject}, `}${fieldAt(field)} ${complaintOf(issue)}`;
}

/** Of a union's alternatives, the one that the value was meant as is the first that takes values of its kind. */
function innermost(issue: Issue): Issue {
  if (issue.code !== "invalid_union" || issue.message !== UNWORDED) return issue;
  const meant = issue.errors.find(([first]) => first && (first.path.length > 0 || first.code !== "invalid_type"))?.[0];
  return meant ? innermost({ ...meant, path: [...issue.path, ...meant.path] }) : issue;
}

function complaintOf(issue: Issue): string {
  const { message, input } = issue;
  if (message.startsWith(EXPECTED)) return `should be ${message.slice(EXPECTED.length)}`;
  if (message !== UNWORDED) return `cannot be used: ${message}`;
  switch (issue.code) {
    case "invalid_type":
      return `should be ${KINDS[issue.expected] ?? issue.expected}, and is ${kindOf(input)}`;
    case "invalid_union": {
      const kinds = issue.errors.flatMap(([first]) => (first?.code === "invalid_type" && KINDS[first.expected]) || []);
      if (kinds.length === 0) return "is not one of the values that it can have";
      return `should be ${[...new Set(kinds)].join(" or ")}, and is ${kindOf(input)}`;
    }
    case "invalid_value": {
      const choices = issue.values.map((choice) => JSON.stringify(choice)).join(" or ");
      return `should be ${choices}, and is ${typeof input === "string" ? quoted(input) : kindOf(input)}`;
    }
    case "too_small":
      if (issue.minimum === 1 && issue.origin in UNITS) return "should not be empty";
      return beyond(issue.inclusive === false ? "more than" : "at least", issue.minimum, issue.origin);
    case "too_big":
      return beyond(issue.inclusive === false ? "less than" : "at most", issue.maximum, issue.origin);
    case "unrecognized_keys":
      return `has the unknown field ${quoted(issue.keys[0])}. Remove it, or check its spelling`;
    case "invalid_key":
      return `has the name ${quoted(issue.path.at(-1))}, which ${issue.issues.map(complaintOf)[0] ?? "is not allowed"}`;
    case "invalid_format":
      return `should be written ${issue.format === "regex" ? `to match ${issue.pattern}` : `in ${issue.format} form`}`;
    default:
      return "has a value that it cannot have";
  }
}

const UNITS: Record<string, string> = { string: "characters", array: "items" };

function beyond(bound: string, limit: number | bigint, origin: string): string {
  const amount = `${bound} ${limit.toLocaleString("en-US")}`;
  return origin in UNITS ? `should have ${amount} ${UNITS[origin]}` : `should be ${amount}`;
}

function kindOf(value: unknown): string {
  if (value === undefined) return "missing";
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "number") return Number.isSafeInteger(value) ? "a number" : String(value);
  return KINDS[Array.isArray(value) ? "array" : typeof value] ?? "something else";
}

function fieldAt(path: PropertyKey[]): string {
  const steps = path.map((key, index) =>
    typeof key === "number" ? `[${key}]` : `${index > 0 ? "." : ""}${clipped(String(key), SHOWN_CHARS)}`,
  );
  return JSON.stringify(steps.join(""));
}

function quoted(name: unknown): string {
  return JSON.stringify(clipped(String(name), SHOWN_CHARS));
}
