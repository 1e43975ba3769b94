import { inspect } from "node:util";

/** A mistake in the user's code that the message explains in full, with no need for a stack trace. */
export class ToolFault extends Error {}

const DEEPEST_NESTING = 500;

/**
 * Names the first thing in a value that JSON.stringify would lose or refuse, or returns null. With `takesInstances`,
 * whatever has a `toJSON`, such as a date, and instances of the user's own classes pass.
 */
export function findNonJson(value: unknown, takesInstances = false, depth = 0): string | null {
  if (typeof value === "number") return Number.isFinite(value) ? null : `it holds ${value}`;
  if (typeof value !== "object") {
    return ["function", "symbol", "bigint"].includes(typeof value) ? `it holds a ${typeof value}` : null;
  }
  if (value === null) return null;
  if (depth > DEEPEST_NESTING) return "it contains itself";
  const prototype = Object.getPrototypeOf(value);
  if (!Array.isArray(value) && prototype !== Object.prototype && prototype !== null) {
    if (takesInstances && "toJSON" in value) return null;
    const isBuiltIn = Object.prototype.toString.call(value) !== "[object Object]";
    if (isBuiltIn || !takesInstances) return `it holds an instance of ${value.constructor?.name}`;
  }
  for (const each of Object.values(value)) {
    const fault = findNonJson(each, takesInstances, depth + 1);
    if (fault) return fault;
  }
  return null;
}

/** Formats an error and its causes without the frames of the host, its loader and Node itself. */
export function userStack(error: unknown): string {
  const machinery = [import.meta.dirname, new URL(".", import.meta.url).href, "node:", "/node_modules/jiti/"];
  const isMachinery = (line: string) => /^\s+at /.test(line) && machinery.some((place) => line.includes(place));
  return inspect(error)
    .split("\n")
    .flatMap((line) => (isMachinery(line) ? (line.endsWith("{") ? ["{"] : []) : [line]))
    .join("\n");
}
