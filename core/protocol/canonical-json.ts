import { isJsonObject } from "./json.ts";
import { parseJson, renameKeys } from "./parse-json.ts";

/** Matches text that needs no escapes: printable ASCII without the quote and the backslash. */
const PLAIN = /^[ !#-[\]-~]*$/;

/**
 * The one text of a value: no white space, keys in code point order, the fewest escapes.
 * Throws on what other languages would read differently: fractions, unsafe integers and lone surrogates.
 * `parseSealable` removes those from a caller's JSON.
 */
export function canonicalJson(value: unknown): string {
  if (typeof value === "string") return canonicalString(value);
  if (value === null || typeof value === "boolean" || Number.isSafeInteger(value)) return String(value);

  // Every action comes through here, and these loops are faster than map and join.
  let text = "";
  if (Array.isArray(value)) {
    for (const item of value) text += (text && ",") + canonicalJson(item);
    return `[${text}]`;
  }
  if (!isJsonObject(value)) throw new TypeError(`Canonical JSON cannot hold this ${typeof value}.`);
  for (const key of Object.keys(value).sort(byCodePoint)) {
    text += `${text && ","}${canonicalString(key)}:${canonicalJson(value[key])}`;
  }
  return `{${text}}`;
}

/**
 * Parses any JSON text into a value that `canonicalJson` accepts. A number that is not a safe integer becomes its
 * source text, and a lone surrogate becomes U+FFFD. Of two keys that then read the same, the later one stays.
 */
export function parseSealable(json: string): unknown {
  return parseJson(json, (value, source = "") => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "number") return Number.isSafeInteger(value) && isWhole(source) ? value + 0 : source;
    return isJsonObject(value) ? renameKeys(value, (key) => key.toWellFormed()) : value;
  });
}

/**
 * Compares two values by their canonical JSON. A value that has none, such as undefined, is never equal to anything.
 */
export function sameJson(a: unknown, b: unknown): boolean {
  try {
    return canonicalJson(a) === canonicalJson(b);
  } catch {
    return false;
  }
}

function canonicalString(text: string): string {
  if (PLAIN.test(text)) return `"${text}"`;
  if (!text.isWellFormed()) throw new TypeError("Canonical JSON cannot hold a lone surrogate.");
  return JSON.stringify(text);
}

/** The default sort compares UTF-16 units, which puts an emoji before U+FFFD. */
function byCodePoint(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

/** Reads the digits, since a double rounds 1.00000000000000000001 and 1e-400 to whole numbers. */
function isWhole(source: string): boolean {
  const [, whole = "", fraction = "", exponent = "0"] = /(\d+)(?:\.(\d+))?(?:e(.+))?/i.exec(source) ?? [];
  const afterPoint = (whole + fraction).slice(Math.max(0, whole.length + Number(exponent)));
  return !/[1-9]/.test(afterPoint);
}
