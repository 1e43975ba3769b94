import type { PastAction } from "../core/protocol/action.ts";
import type { ModelCall } from "./ask.ts";

/** One thing that a player said or did. For a call, `text` is its result. */
export interface Line {
  actor: PastAction["actor"];
  text: string;
  call?: ModelCall;
  /** What the agent wrote beside a call. The other side never sees it. */
  aside?: string;
}

/** Converts a run's actions to the transcript from which the simulated user's and the judge's prompts are built. */
export function linesOf(
  actions: readonly Pick<PastAction, "action_sequence" | "actor" | "request" | "response">[],
): Line[] {
  return actions.flatMap(({ action_sequence, actor, request, response }): Line[] => {
    if (request.action === "respond") return response.ok ? [{ actor, text: String(request.content) }] : [];
    const { output = "" } = response.ok ? response.result : response.failure.details;
    const aside = actor === "agent" && typeof request.reasoning === "string" ? request.reasoning : undefined;
    return [{ actor, text: String(output), aside, call: pastCall(action_sequence, request.name, request.arguments) }];
  });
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
