import { asciiJson } from "../../../core/protocol/json.ts";
import { floatText } from "./numbers.ts";
import type { Value } from "./values.ts";

const MAX_DEPTH = 200;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|NaN|-?Infinity/y;
const NEEDS_ESCAPE = /[^ !#-[\]-~]/;
const WORDS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** The message says what is wrong and where, and never quotes the input. */
export class JsonError extends Error {}

/** Parses JSON as Python's `json.loads` does, keeping ints apart from floats and keys in their order. */
export function loads(text: string): Value {
  let index = 0;

  function fail(problem: string): never {
    const lines = text.slice(0, index).split("\n");
    const what = index >= text.length ? "it ends too soon, so it may be cut short" : (slipAt(text, index) ?? problem);
    throw new JsonError(`${what} (line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1})`);
  }

  function match(pattern: RegExp): string | undefined {
    const start = index;
    pattern.lastIndex = start;
    if (!pattern.test(text)) return undefined;
    index = pattern.lastIndex;
    return text.slice(start, index);
  }

  function peek(): string | undefined {
    let char = text[index];
    while (char === " " || char === "\n" || char === "\t" || char === "\r") char = text[++index];
    return char;
  }

  function take(char: string): boolean {
    return peek() === char && ++index > 0;
  }

  function string(): string {
    if (peek() !== '"') fail("a quoted name is missing");
    // Most strings have no escape, and end at the next quote.
    const end = text.indexOf('"', index + 1);
    const simple = text.slice(index + 1, end);
    if (end > 0 && !simple.includes("\\")) {
      index = end + 1;
      return simple;
    }
    const literal = match(STRING);
    if (literal === undefined) fail("a string never ends, so it may be cut short");
    try {
      return JSON.parse(literal);
    } catch {
      return fail("a string has a bad escape");
    }
  }

  /** Reads the comma before another member, or else the closing bracket. */
  function hasMore(close: string): boolean {
    return take(",") || (take(close) ? false : fail(`a comma or ${close} is missing`));
  }

  function value(depth: number): Value {
    if (depth > MAX_DEPTH) fail("it is nested too deeply");
    if (peek() === '"') return string();
    if (take("[")) {
      const list: Value[] = [];
      for (let more = !take("]"); more; more = hasMore("]")) list.push(value(depth + 1));
      return list;
    }
    if (take("{")) {
      const members = new Map<string, Value>();
      for (let more = !take("}"); more; more = hasMore("}"))
        members.set(string(), take(":") ? value(depth + 1) : fail("a colon is missing"));
      return members;
    }
    const word = match(SCALAR) ?? fail("this is not a JSON value");
    if (WORDS.has(word)) return WORDS.get(word) ?? null;
    return /[.eEN]|Inf/.test(word) ? Number(word) : BigInt(word);
  }

  const whole = value(0);
  return peek() === undefined ? whole : fail("there is more after the end");
}

/** Names the slip at which parsing stopped, if it is one that is common in JSON that was typed or pasted. */
function slipAt(text: string, index: number): string | undefined {
  const rest = text.slice(index, index + 3);
  if (rest === "```") return "it has a Markdown code fence. Remove that line";
  if (/^(?:\/[/*]|#)/.test(rest)) return "it has a comment. Remove it";
  if (/^[\]}]/.test(rest) && text.slice(0, index).trimEnd().endsWith(","))
    return "a comma follows the last item. Remove it";
  return undefined;
}

/**
 * Prints JSON as Python's `json.dumps` does. With `sorted` keys, two values print alike exactly when τ-bench's grader
 * treats them as equal.
 */
export function dumps(value: Value, sorted = false): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "number") return Number.isFinite(value) ? floatText(value) : String(value);
  if (Array.isArray(value)) return `[${value.map((item) => dumps(item, sorted)).join(", ")}]`;
  if (!(value instanceof Map)) return String(value);
  const members = sorted ? [...value].sort(([a], [b]) => (a < b ? -1 : 1)) : [...value];
  return `{${members.map(([key, member]) => `${quoted(key)}: ${dumps(member, sorted)}`).join(", ")}}`;
}

/** Prints a value with no spaces. Like `dumps`, it keeps 10.0 a float. */
export function compact(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(compact).join()}]`;
  if (!(value instanceof Map)) return dumps(value);
  return `{${[...value].map(([key, member]) => `${quoted(key)}:${compact(member)}`).join()}}`;
}

function quoted(text: string): string {
  return NEEDS_ESCAPE.test(text) ? asciiJson(text) : `"${text}"`;
}
