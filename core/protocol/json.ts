export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const encoder = new TextEncoder();

export function utf8Length(text: string): number {
  return encoder.encode(text).length;
}

/** The nesting depth is measured on the text, because parsing would let a duplicate key hide a deep value. */
export function jsonDepth(json: string): number {
  let [depth, deepest, inString] = [0, 0, false];
  for (let index = 0; index < json.length; index++) {
    const char = json[index];
    if (char === "\\") index++;
    else if (char === '"') inString = !inString;
    else if (!inString && (char === "{" || char === "[")) deepest = Math.max(deepest, ++depth);
    else if (!inString && (char === "}" || char === "]")) depth--;
  }
  return deepest;
}

export function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Wraps a number's text so that JSON.stringify writes it as it is. TypeScript has no type for this built-in yet. */
export const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };
