import { isJsonObject, type JsonObject } from "./json.ts";

/** Changes a value as it is parsed. `source` is a number's exact text. */
export type Reviver = (value: unknown, source: string | undefined) => unknown;

const MAYBE_AN_ESCAPED_KEY = /\\.[^"\\]*"\s*:/;
// The closing quote is optional so that a string with no end is scanned once, and not again from each escaped quote.
const STRING = /("[^"\\]*(?:\\.[^"\\]*)*"?)(\s*:)?/g;

/**
 * JSON.parse, for text whose keys an agent chose. The V8 in Node 24 to 26 can read the key "\n" as "\\" once it has
 * seen the latter (https://github.com/nodejs/node/issues/63785), which would make a sound seal fail. So keys with an
 * escape are parsed apart, and stand-ins take their place meanwhile.
 */
export function parseJson(text: string, revive?: Reviver): unknown {
  if (!MAYBE_AN_ESCAPED_KEY.test(text)) return parseWith(text, revive);
  // Throws with the right position, and leaves only valid JSON for the pattern to take apart.
  JSON.parse(text);

  const marker = String(Math.random());
  const realKeys = new Map<string, string>();
  const plain = text.replace(STRING, (whole, literal: string, colon?: string) => {
    if (!colon || !literal.includes("\\")) return whole;
    const key: string = JSON.parse(literal);
    const standIn = JSON.stringify(key).includes("\\") ? marker + key.split("").map((unit) => unit.charCodeAt(0)) : key;
    realKeys.set(standIn, key);
    return `"${standIn}":`;
  });
  return parseWith(plain, (value, source) => {
    const restored = isJsonObject(value) ? renameKeys(value, (key) => realKeys.get(key) ?? key) : value;
    return revive ? revive(restored, source) : restored;
  });
}

/** The value that `text` holds, or undefined if it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** The object that `text` holds, or null if it holds anything else or is not JSON. */
export function parseJsonObject(text: string): JsonObject | null {
  const value = tryParseJson(text);
  return isJsonObject(value) ? value : null;
}

/** Unlike assignment, fromEntries keeps a key named __proto__ as data. */
export function renameKeys(object: JsonObject, rename: (key: string) => string): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, member]) => [rename(key), member]));
}

function parseWith(text: string, revive: Reviver | undefined): unknown {
  return JSON.parse(
    text,
    revive && ((_key: string, value: unknown, context?: { source?: string }) => revive(value, context?.source)),
  );
}
