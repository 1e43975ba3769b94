import type { RetryRecord } from "../migrations/schema.ts";
import type { Receipt } from "../protocol/action.ts";
import { canonicalJson } from "../protocol/canonical-json.ts";
import { type Failure, serviceFailure } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { aborted } from "../protocol/outcome.ts";
import type { AbortReply, AbortRequest, Run } from "../protocol/run.ts";
import type { Annotation, AnnotationRequest, TraceEntry } from "../protocol/trace.ts";
import { actionCount, type Head, type Recording, recordAction, recordAnnotation, recordEnding } from "./recorder.ts";

/** A write to a run. The Worker has checked its shape. */
export type Command =
  | { kind: "action"; requestJson: string }
  | { kind: "annotation"; annotation: AnnotationRequest }
  | { kind: "abort"; request: AbortRequest };

export type Retry = Pick<RetryRecord, "key" | "bodyHash">;

/** Failures cross RPC as values, since a thrown error loses its class on the way. */
export type Answer = { ok: true; json: string } | { ok: false; failure: Failure };

export const IDEMPOTENCY_CONFLICT = serviceFailure(
  "idempotency_conflict",
  "This Idempotency-Key was already used with a different body. Use a new key for a new request.",
);

export function noSuchAction(count: number): Failure {
  const message = `action_sequence must be the ordinal, from 1, of an action that exists. This run has ${count}.`;
  return serviceFailure("invalid_request", message, { field: "action_sequence", action_count: count });
}

export function refusalOf(run: Run, head: Head, command: Command): Failure | null {
  if (command.kind !== "annotation") return null;
  const count = actionCount(run, head.progress);
  if (command.annotation.action_sequence > count) return noSuchAction(count);
  if (head.annotationCount < LIMITS.annotations) return null;
  return serviceFailure("invalid_request", `A run holds at most ${LIMITS.annotations} annotations.`);
}

export function record(run: Run, head: Head, command: Command, nowMs: number): Recording {
  switch (command.kind) {
    case "action":
      return recordAction(run, head, command.requestJson, nowMs);
    case "annotation":
      return recordAnnotation(head, command.annotation, nowMs);
    case "abort":
      return recordEnding(run, head, aborted(command.request.reason ?? "aborted", command.request.detail), nowMs);
  }
}

/** The reply to a command, from the entries that it wrote. A first answer and its repeats are all made here. */
function replyFrom(
  run: Run,
  [first, second]: readonly TraceEntry[],
): Receipt | { annotation: Annotation } | AbortReply {
  if (first?.kind === "action_requested" && second?.kind === "action_result") {
    const { receipt_id, action_sequence, response, after_observation, outcome } = second.payload;
    const trace_sequence = [first.sequence, second.sequence];
    return { receipt_id, action_sequence, trace_sequence, response, observation: after_observation, outcome };
  }
  if (first?.kind === "annotation") {
    return { annotation: { ...first.payload, trace_sequence: first.sequence, occurred_at: first.occurred_at } };
  }
  if (first?.kind === "episode_cleanup") return { run, outcome: run.outcome };
  throw new Error("No command writes these entries.");
}

/** Canonical, so that a repeat is the same to the byte, whether it is made from memory, the object or D1. */
export function answerFrom(run: Run, entries: readonly TraceEntry[]): Answer {
  return { ok: true, json: canonicalJson(replyFrom(run, entries)) };
}
