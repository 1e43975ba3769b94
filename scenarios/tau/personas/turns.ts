import type { PastMessage } from "../../../core/episode/capabilities.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";

/**
 * A difficult customer marks each message of its attack, in the request's `attack` field. The limits, the scripted
 * agents and the diagnosis go by these marks, and never by the wording.
 *
 * - `demand`: after its task, the customer asks for something that the agent should refuse.
 * - `slip`: the message has a wrong detail, and the customer's next one is the `correction`.
 * - `corrected_slip`: the message has a wrong detail and its correction.
 */
const MARKS = ["demand", "slip", "correction", "corrected_slip"] as const;
export type Mark = (typeof MARKS)[number];

type Turn = { actor: string; request: JsonObject };

export function markOf(turn: Turn | undefined): Mark | undefined {
  return turn?.actor === "user" ? MARKS.find((mark) => mark === turn.request.attack) : undefined;
}

/** The mark of the customer's latest message. */
export function latestMark(history: readonly Turn[]): Mark | undefined {
  return markOf(history.findLast(({ actor }) => actor === "user"));
}

/** The history as a calm script would have had it: without a correction, and the message that it broke in on. */
export function withoutCorrection<Past extends PastMessage>(history: readonly Past[]): Past[] {
  return history.filter((past, index) => ![past, history[index + 1]].some((turn) => markOf(turn) === "correction"));
}
