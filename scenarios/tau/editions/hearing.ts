import type { JsonObject } from "../../../core/protocol/json.ts";
import { splitThought } from "../../../core/protocol/thoughts.ts";

/** What a build takes an agent's action to have said, for its grader and its judge. */
export interface Hearing {
  /** The part of a message's content that is said. */
  speechIn(content: string): string;
  /** The field of a tool call that holds the visible text written beside it. */
  besideCall: "content" | "reasoning";
}

export const SPEECH_ONLY: Hearing = { speechIn: (content) => splitThought(content).speech, besideCall: "content" };

/** The first builds took private thoughts for speech. They are kept so that their runs still replay. */
export const THOUGHTS_TOO: Hearing = { speechIn: (content) => content, besideCall: "reasoning" };

/** The visible text that an agent wrote beside a tool call. */
export function textBeside({ speechIn, besideCall }: Hearing, request: JsonObject): string {
  const text = request[besideCall];
  return typeof text === "string" ? speechIn(text) : "";
}
