import type { Receipt } from "../protocol/action.ts";
import { canonicalJson } from "../protocol/canonical-json.ts";
import { type Failure, serviceFailure } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { aborted } from "../protocol/outcome.ts";
import type { AbortReply, AbortRequest, Run } from "../protocol/run.ts";
import type { ActionResult, Annotation, AnnotationRequest, TraceEntry } from "../protocol/trace.ts";
import { isLabTurn } from "../protocol/user.ts";
import {
  type Head,
  type Recording,
  type RunContext,
  recordAction,
  recordAnnotation,
  recordEnding,
} from "./recorder.ts";

/** A write to a run. The Worker has checked its shape. */
export type Command =
  | { kind: "action"; requestJson: string }
  | { kind: "annotation"; annotation: AnnotationRequest }
  | { kind: "abort"; request: AbortRequest };

/** Failures cross RPC as values, since a thrown error loses its class on the way. */
export type Answer = { ok: true; json: string } | { ok: false; failure: Failure };

export const USER_PENDING = serviceFailure(
  "user_pending",
  "The simulated user, the judge or a tool is still at work. Send the same request again, with the same Idempotency-Key.",
);

export function noSuchAction(count: number): Failure {
  const message = `action_sequence must be the ordinal, from 1, of an action that exists. This run has ${count}.`;
  return serviceFailure("invalid_request", message, { field: "action_sequence", action_count: count });
}

export function refusalOf(run: Run, head: Head, command: Command): Failure | null {
  if (command.kind === "abort" && command.request.reason === "aborted_upstream" && run.origin !== "import") {
    return serviceFailure("invalid_request", "Only an imported run can end as aborted_upstream.", { field: "reason" });
  }
  if (command.kind !== "annotation") return null;
  const { count } = head.progress;
  if (command.annotation.action_sequence > count) return noSuchAction(count);
  if (head.annotationCount < LIMITS.annotations) return null;
  return serviceFailure("invalid_request", `A run holds at most ${LIMITS.annotations} annotations.`);
}

export function record(context: RunContext, head: Head, command: Command, nowMs: number): Recording {
  switch (command.kind) {
    case "action":
      return recordAction(context, head, command.requestJson, nowMs);
    case "annotation":
      return recordAnnotation(head, command.annotation, nowMs);
    case "abort":
      return recordEnding(context, head, aborted(command.request.reason ?? "aborted", command.request.detail), nowMs);
  }
}

/** Builds a command's reply from the entries that it wrote, so that the first answer and its repeats are the same. */
function replyFrom(run: Run, rest: IterableIterator<TraceEntry>): Receipt | { annotation: Annotation } | AbortReply {
  const first: TraceEntry | undefined = rest.next().value;
  const second: TraceEntry | undefined = first?.kind === "action_requested" ? rest.next().value : undefined;
  if (first && second?.kind === "action_result" && !("withheld" in second.payload)) {
    const { receipt_id, action_sequence, response } = second.payload;
    const trace_sequence = [first.sequence, second.sequence];
    return { receipt_id, action_sequence, trace_sequence, response, ...afterLabTurn(run, second.payload, rest) };
  }
  if (first?.kind === "annotation") {
    return { annotation: { ...first.payload, trace_sequence: first.sequence, occurred_at: first.occurred_at } };
  }
  if (first?.kind === "episode_cleanup") return { run, outcome: run.outcome };
  throw new Error("No command writes these entries.");
}

/** The observation and outcome after an action, once the simulated user and the judge have taken their turns. */
function afterLabTurn(
  { deterministic_inputs }: Run,
  result: ActionResult,
  later: Iterable<TraceEntry>,
): Pick<Receipt, "observation" | "outcome"> {
  let { after_observation: observation, outcome } = result;
  for (const entry of later) {
    if (outcome.status !== "active" || !isLabTurn(observation.turn, deterministic_inputs.user)) break;
    if (entry.kind === "action_result" && !("withheld" in entry.payload))
      ({ after_observation: observation, outcome } = entry.payload);
    if (entry.kind === "episode_cleanup") ({ outcome } = entry.payload);
  }
  return { observation: { ...observation, run_status: outcome.status }, outcome };
}

/**
 * The answer is canonical JSON, so a repeat has the same bytes whether its entries come from
 * memory, the Durable Object's storage or D1.
 */
export function answerFrom(run: Run, entries: TraceEntry[] | Generator<TraceEntry>): Answer {
  return { ok: true, json: canonicalJson(replyFrom(run, entries[Symbol.iterator]())) };
}
