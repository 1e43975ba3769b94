import { type ActionResponse, outputOf } from "../protocol/action.ts";
import type { OutputDifference } from "../protocol/finished-run.ts";

const CONTEXT_CHARS = 40;

export type DifferenceKind = "refusal_wording" | "layout" | "values" | "status";

/** A record holds only the text of an output, so a refusal is known by how it begins. */
export function readsAsRefusal(output: string): boolean {
  return /^(?:Error|Unknown action)\b/i.test(output);
}

/** Says how a recorded output differs from the replay's, or returns null if it does not. */
export function compareOutputs(recorded: string, response: ActionResponse): DifferenceKind | null {
  const replayed = outputOf(response);
  if (recorded === replayed || withoutPointZero(recorded) === withoutPointZero(replayed)) return null;
  if (readsAsRefusal(recorded) === response.ok) return "status";
  if (!response.ok) return "refusal_wording";
  try {
    return sharedFieldsAgree(JSON.parse(recorded), JSON.parse(replayed)) ? "layout" : "values";
  } catch {
    return recorded.trim() === replayed.trim() ? "layout" : "values";
  }
}

export function excerptsOf(recorded: string, replayed: string): Pick<OutputDifference, "recorded" | "replayed"> {
  let same = 0;
  while (same < recorded.length && recorded[same] === replayed[same]) same++;
  const from = Math.max(0, same - CONTEXT_CHARS);
  const excerpt = (text: string) => text.slice(from, from + 2 * CONTEXT_CHARS).toWellFormed();
  return { recorded: excerpt(recorded), replayed: excerpt(replayed) };
}

/** Harnesses echo an amount as it was written, 2 or 2.0. */
function withoutPointZero(output: string): string {
  return output.replace(/(?<=\d)\.0\b/g, "");
}

/** A field that only one side has is allowed, unless most fields are like that, as in a table with other records. */
function sharedFieldsAgree(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const [first, second] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
  const shared = [...first.keys()].filter((key) => second.has(key));
  const unshared = [...first, ...second].filter(([key]) => !(first.has(key) && second.has(key)));
  const isRecordMissing = unshared.some(([key, value]) => /\d/.test(key) || (value && typeof value === "object"));
  if (isRecordMissing || unshared.length > shared.length) return false;
  return shared.every((key) => sharedFieldsAgree(first.get(key), second.get(key)));
}
