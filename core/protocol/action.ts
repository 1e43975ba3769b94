import { z } from "zod";
import { Failure } from "./failure.ts";
import { OpenObject, Ordinal } from "./fields.ts";
import { isJsonObject, type JsonObject } from "./json.ts";
import { Briefing, Observation, Outcome, ResetProof, Run } from "./run.ts";
import { clipped } from "./wording.ts";

export const Actor = z.enum(["agent", "user", "judge"]);
export type Actor = z.infer<typeof Actor>;

/** What a well-behaved client sends. The lab takes any object, since a mistake is evidence. */
export type Action = {
  action: string;
  name?: string;
  arguments?: JsonObject | string;
  /** A message, or on a tool call the visible text that the model wrote beside it. */
  content?: string;
  /** In a run with a recorded user, this marks an action as the user's. */
  actor?: Actor;
  /** In an imported run, the position of this action's message in the source file. */
  source_index?: number;
  /** Marks a further call from the same model message. */
  same_message?: true;
  /** Marks a model message that stopped at the model's output limit. */
  cut_off?: true;
  /** Private: no user, judge or grader reads it. */
  reasoning?: string;
  usage?: { input_tokens?: number; output_tokens?: number; cost_microusd?: number };
};

export const ActionResponse = z
  .discriminatedUnion("ok", [
    z.object({ ok: z.literal(true), result: OpenObject }),
    z.object({ ok: z.literal(false), failure: Failure }),
  ])
  .meta({ id: "ActionResponse" });
export type ActionResponse = z.infer<typeof ActionResponse>;

export const Receipt = z
  .object({
    receipt_id: z.string(),
    action_sequence: Ordinal,
    trace_sequence: z.array(Ordinal).length(2).describe("The request's entry and the result's."),
    response: ActionResponse,
    observation: Observation,
    outcome: Outcome,
  })
  .meta({ id: "Receipt" });
export type Receipt = z.infer<typeof Receipt>;

export const PastAction = z.object({
  action_sequence: Ordinal,
  inherited: z.literal(true).optional(),
  actor: Actor,
  request: OpenObject,
  response: ActionResponse,
  observation: Observation,
});
export type PastAction = z.infer<typeof PastAction>;

export const RunView = z.object({
  run: Run,
  briefing: Briefing,
  reset_proof: ResetProof,
  first_observation: Observation.describe("From before the first action of the history."),
  observation: Observation,
  history: z.array(PastAction),
});
export type RunView = z.infer<typeof RunView>;

const BRIEF_CHARS = 80;

/**
 * An action in a few words: its name, and then its values. `parameters` names the fields that the scenario reads from
 * the action itself, outside `arguments`. It copes with whatever an agent sent.
 */
export function describeAction(request: JsonObject, parameters: readonly string[], chars = BRIEF_CHARS): string {
  const parts =
    request.action === "call_tool"
      ? [request.name, ...(isJsonObject(request.arguments) ? Object.values(request.arguments) : [request.arguments])]
      : [request.action, ...parameters.map((name) => request[name]), request.content];
  const words = parts
    .filter((part) => part !== undefined && part !== null && part !== "")
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
    .join(" ");
  return words === "" ? "(no action)" : clipped(words, chars);
}

/** The text that a player gets back from a tool call, whether or not the call worked. */
export function outputOf(response: ActionResponse): string {
  return String((response.ok ? response.result.output : response.failure.details.output) ?? "");
}

/** The output that an imported run's player saw, where that is not the replay's. A live agent cannot claim one. */
export function recordedOutputOf({ origin }: Pick<Run, "origin">, request: JsonObject): string | undefined {
  return origin === "import" && typeof request.recorded_output === "string" ? request.recorded_output : undefined;
}
