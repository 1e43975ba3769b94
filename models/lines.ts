import type { PastAction } from "../core/protocol/action.ts";
import { splitThought } from "../core/protocol/thoughts.ts";
import type { JudgeBrief } from "../core/protocol/user.ts";
import type { ModelCall } from "./question.ts";

/** One thing that a player said or did. For a call, `text` is its result. */
export interface Line {
  actor: PastAction["actor"];
  text: string;
  call?: ModelCall;
  /** What the agent wrote beside a call. The other side never sees it. */
  aside?: string;
}

/** A run as the lab's own models are told it, with no private thought of the agent's. */
export function linesOf(
  actions: readonly Pick<PastAction, "action_sequence" | "actor" | "request" | "response">[],
  besideCall: JudgeBrief["besideCall"] = "content",
): Line[] {
  const speechIn = (text: unknown) => (typeof text === "string" ? splitThought(text).speech : "");
  return actions.flatMap(({ action_sequence, actor, request, response }): Line[] => {
    if (request.action === "respond") return response.ok ? [{ actor, text: speechIn(request.content) }] : [];
    const { output = "" } = response.ok ? response.result : response.failure.details;
    const aside = (actor === "agent" && speechIn(request[besideCall])) || undefined;
    return [{ actor, text: String(output), aside, call: pastCall(action_sequence, request.name, request.arguments) }];
  });
}

/** Earlier calls are numbered from here, so that none has the id of one of the run's own. */
const FIRST_EARLIER_SEQUENCE = 10_000_000;

/** What was said and done before the run's first action. */
export function openingLines({ greeting, earlier }: Pick<JudgeBrief, "greeting" | "earlier">): Line[] {
  if (!earlier) return [{ actor: "agent", text: greeting }];
  return linesOf(earlier.map((past, index) => ({ ...past, action_sequence: FIRST_EARLIER_SEQUENCE + index })));
}

/** Rebuilds a recorded tool call with an id and a name that every provider accepts in a history. */
export function pastCall(sequence: number, name: unknown, given: unknown = {}): ModelCall {
  return {
    // Mistral takes only ids of nine letters and digits.
    id: `c${String(sequence).padStart(8, "0")}`,
    name: safeName(name),
    arguments: typeof given === "string" ? given : JSON.stringify(given),
  };
}

export function safeName(name: unknown): string {
  return typeof name === "string" && /^[\w-]{1,64}$/.test(name) ? name : "unknown";
}
