import { z } from "zod";
import { type Actor, outputOf, recordedOutputOf } from "../protocol/action.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Run } from "../protocol/run.ts";
import { splitThought } from "../protocol/thoughts.ts";
import { actionsOf, type RecordedAction, type TraceEntry } from "../protocol/trace.ts";

/** One action as a person reads it. Text that the action lacks is empty. */
export interface Turn {
  action_sequence: number;
  actor: Actor;
  /** A message, or what was written beside a call. */
  speech: string;
  /** The player's private reasoning. */
  thought: string;
  /** Null for a message. */
  call: { name: string; arguments: string } | null;
  ok: boolean;
  /** What the player got back. */
  output: string;
  /** The messages beside it in an imported log that are no player's move, if there are any. */
  context?: Context;
}

/** A log's system messages, and its results that answer no call. */
export type Context = Record<"before" | "after", { role: "system" | "tool"; content: string }[]>;

const StoredContext = z.array(z.object({ role: z.string(), content: z.string(), source_index: z.number() }));

/** The fields that any action may have. A scenario's own parameters are the rest. */
export const ENVELOPE = new Set("action actor content reasoning usage source_index same_message cut_off".split(" "));

/** Reads a trace as a conversation, with no scenario and no replay. It copes with whatever an agent sent. */
export function turnsOf(run: Pick<Run, "origin">, trace: readonly TraceEntry[]): Turn[] {
  return actionsOf(trace).map((action) => {
    const { action_sequence, actor, request, response } = action;
    const { speech, thought } = splitThought(textOf(request.content));
    const isMessage = request.action === "respond";
    const context = contextOf(run, request);
    return {
      action_sequence,
      actor,
      speech,
      thought: [textOf(request.reasoning), thought].filter(Boolean).join("\n"),
      call: isMessage ? null : callOf(request),
      ok: response.ok,
      output: isMessage && response.ok ? "" : (recordedOutputOf(run, request) ?? resultOf(action)),
      ...(context && { context }),
    };
  });
}

/** Only an import's is read, since a live agent can put what it likes in a request. */
export function contextOf(run: Pick<Run, "origin">, request: JsonObject): Context | undefined {
  if (run.origin !== "import" || request.context === undefined) return undefined;
  const stored = StoredContext.safeParse(request.context).data ?? [];
  const context: Context = { before: [], after: [] };
  for (const { role, content, source_index } of stored) {
    const side = source_index > Number(request.source_index) ? context.after : context.before;
    side.push({ role: role === "tool" ? "tool" : "system", content });
  }
  return context;
}

function callOf(request: JsonObject): Turn["call"] {
  if (request.action === "call_tool") return { name: textOf(request.name), arguments: textOf(request.arguments) };
  const parameters = Object.entries(request).filter(([name]) => !ENVELOPE.has(name));
  return {
    name: textOf(request.action),
    arguments: parameters.length > 0 ? textOf(Object.fromEntries(parameters)) : "",
  };
}

function resultOf({ response }: RecordedAction): string {
  return outputOf(response) || (response.ok ? textOf(response.result.text) : response.failure.message);
}

/** An agent may send anything in any field. */
export function textOf(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
