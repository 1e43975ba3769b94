import type { Actor } from "../protocol/action.ts";
import { canonicalJson, parseSealable } from "../protocol/canonical-json.ts";
import { digestOf, sha256Hex } from "../protocol/digest.ts";
import { timestamp } from "../protocol/fields.ts";
import { type JsonObject, utf8Length } from "../protocol/json.ts";
import { LIMITS } from "../protocol/limits.ts";
import { TRACE_LIMIT, WORLD_CORRUPTED } from "../protocol/outcome.ts";
import { type Outcome, Provenance, type Run, type StartReply } from "../protocol/run.ts";
import type { AnnotationRequest, EntryOf, TraceEntry } from "../protocol/trace.ts";
import { VERSIONS } from "../protocol/versions.ts";
import type { InheritedRequest } from "./fork.ts";
import { proveCleanup, proveReset, sharedDataDigest } from "./isolation.ts";
import { advance, begin, observe, type Progress } from "./progress.ts";
import type { Scenario } from "./scenario.ts";

/**
 * Everything needed to record the next request, so that a Durable Object can wake without reading the run's history.
 */
export interface Head {
  progress: Progress;
  /** The sequence number of the last trace entry. */
  sequence: number;
  /** The time of the last trace entry. It never decreases, although a deployed Worker's clock can step back. */
  atMs: number;
  lastActionAtMs: number;
  annotationCount: number;
  traceBytes: number;
  /** The digest of the state at the start, which a fresh state must still match when the run ends. */
  initialStateDigest: string;
  /** The cached digest of `progress.state`. It is absent until the first action. */
  stateDigest?: string;
  /** The task's original id, which is set only once the run has ended because it gives the answer away. */
  upstreamTaskId?: string;
}

/** What one request adds to a run. Nothing in this file reads a clock or touches storage. */
export interface Recording {
  head: Head;
  entries: TraceEntry[];
  /** The entries as canonical JSON, joined by commas. */
  text: string;
}

/** A run with the scenario that it is played on. */
export interface RunContext {
  run: Run;
  scenario: Scenario;
}

/**
 * Builds the reply to a start request, as of just after the `opening` actions. A repeated request gets the same reply,
 * however far the run has come since.
 */
export function startReply({ run, scenario }: RunContext, opening: readonly InheritedRequest[]): StartReply {
  const fresh = begin(scenario, run.deterministic_inputs);
  const progress = opening.reduce(
    (before, { actor, json, toolResultJson }) => advance(scenario, before, json, actor, toolResultJson).progress,
    fresh,
  );
  const { upstream_task_id: _hidden, ...shown } = run;
  return {
    run: { ...shown, status: "active", outcome: progress.outcome, action_count: progress.count, ended_at: null },
    observation: observe(scenario, progress),
    reset_proof: proveReset(scenario, fresh.state),
    briefing: scenario.briefing(run.deterministic_inputs),
  };
}

/** Records the first entry, and then plays and records each action that a fork inherits. */
export function recordStart(context: RunContext, inherited: readonly InheritedRequest[]): Recording[] {
  let last = recordFirstEntry(context);
  const recordings = [last];
  for (const { actor, json, toolResultJson } of inherited) {
    // Only the trace limit can end the run here, since a fork's entries are a few bytes longer than its parent's.
    if (last.head.progress.outcome.status !== "active") break;
    last = recordAction(context, last.head, json, last.head.atMs, { actor, toolResultJson, inherited: true });
    recordings.push(last);
  }
  return recordings;
}

function recordFirstEntry({ run, scenario }: RunContext): Recording {
  const atMs = Date.parse(run.started_at);
  const progress = begin(scenario, run.deterministic_inputs);
  const reset_proof = proveReset(scenario, progress.state);
  const head = {
    progress,
    sequence: 0,
    atMs,
    lastActionAtMs: atMs,
    annotationCount: 0,
    traceBytes: 1,
    initialStateDigest: reset_proof.initial_state_digest,
  };

  const fixed = Object.fromEntries(Provenance.keyof().options.map((field) => [field, run[field]]));
  const { id, ...provenance } = fixed as Provenance;
  return append(emptyRecording(head, atMs), "episode_started", {
    run_id: id,
    ...provenance,
    briefing: scenario.briefing(run.deterministic_inputs),
    observation: observe(scenario, progress),
    reset_proof,
    ...sharedDataDigest(scenario),
  });
}

/** `requestJson` must be a JSON object within the limits. Pass `actor` only for a lab player or an inherited action. */
export function recordAction(
  context: RunContext,
  head: Head,
  requestJson: string,
  nowMs: number,
  { actor, toolResultJson, ...mark }: { actor?: Actor; toolResultJson?: string; inherited?: true } = {},
): Recording {
  const { run, scenario } = context;
  const before = head.progress;
  const { progress, response, play } = advance(scenario, before, requestJson, actor, toolResultJson);
  const action_sequence = progress.count;
  const ids = { action_sequence, receipt_id: `${run.id.replace("run_", "receipt_")}_${action_sequence}`, ...mark };

  const requested = append(emptyRecording({ ...head, lastActionAtMs: nowMs }, nowMs), "action_requested", {
    ...ids,
    actor: play.actor,
    request: parseSealable(requestJson) as JsonObject,
    request_json: requestJson,
    ...(play.toolResultJson !== undefined && { tool_result_json: play.toolResultJson }),
  });
  const state = canonicalJson(progress.state);
  const stateDigest = sha256Hex(state);
  const withResult = (next: Progress) =>
    append({ ...requested, head: { ...requested.head, progress: next, stateDigest } }, "action_result", {
      ...ids,
      before_observation: observe(scenario, before),
      after_observation: observe(scenario, next),
      before_state_digest: head.stateDigest ?? digestOf(before.state),
      after_state_digest: stateDigest,
      response,
      outcome: next.outcome,
    });

  const endAs = (outcome: Outcome) =>
    withCleanup(context, head, outcome, (final) => withResult({ ...progress, outcome: final }));

  if (progress.outcome.status !== "active") return endAs(progress.outcome);
  const recording = withResult(progress);
  const fits = recording.head.traceBytes < LIMITS.traceBytes && utf8Length(state) < LIMITS.rowBytes;
  return fits ? recording : endAs(TRACE_LIMIT);
}

export function recordAnnotation(head: Head, annotation: AnnotationRequest, nowMs: number): Recording {
  return append(
    emptyRecording({ ...head, annotationCount: head.annotationCount + 1 }, nowMs),
    "annotation",
    annotation,
  );
}

export function recordEnding(context: RunContext, head: Head, outcome: Outcome, nowMs: number): Recording {
  return withCleanup(context, head, outcome, (final) =>
    emptyRecording({ ...head, progress: { ...head.progress, outcome: final } }, nowMs),
  );
}

/** The run as it stands at `head`. */
export function runAt(run: Run, { progress, atMs, upstreamTaskId }: Head): Run {
  const { outcome } = progress;
  const ended_at = outcome.status === "active" ? null : timestamp(atMs);
  return {
    ...run,
    status: outcome.status,
    outcome,
    action_count: progress.count,
    ended_at,
    ...(upstreamTaskId && { upstream_task_id: upstreamTaskId }),
  };
}

/**
 * Ends a run with the entries from `recordLast`, followed by the cleanup entry. If the cleanup proof fails, the run
 * ends unscored instead of with `outcome`.
 */
function withCleanup(
  { run, scenario }: RunContext,
  { initialStateDigest }: Head,
  outcome: Outcome,
  recordLast: (outcome: Outcome) => Recording,
): Recording {
  const cleanup_proof = proveCleanup(scenario, run.deterministic_inputs, initialStateDigest);
  const recording = recordLast(cleanup_proof.matches_initial_state ? outcome : WORLD_CORRUPTED);
  const { progress } = recording.head;
  const head = { ...recording.head, upstreamTaskId: scenario.tasks?.upstreamId?.(run.deterministic_inputs) };
  return append({ ...recording, head }, "episode_cleanup", {
    outcome: progress.outcome,
    action_count: progress.count,
    final_state_digest: digestOf(progress.state),
    cleanup_proof,
    hidden: scenario.hidden(run.deterministic_inputs),
  });
}

function emptyRecording(head: Head, nowMs: number): Recording {
  return { head: { ...head, atMs: Math.max(head.atMs, nowMs) }, entries: [], text: "" };
}

function append<Kind extends TraceEntry["kind"]>(
  { head, entries, text }: Recording,
  kind: Kind,
  payload: EntryOf<Kind>["payload"],
): Recording {
  const sequence = head.sequence + 1;
  const entry = { sequence, kind, schema_version: VERSIONS.traceEntry, occurred_at: timestamp(head.atMs), payload };
  const json = canonicalJson(entry);
  return {
    head: { ...head, sequence, traceBytes: head.traceBytes + utf8Length(json) + 1 },
    entries: [...entries, entry as TraceEntry],
    text: text === "" ? json : `${text},${json}`,
  };
}
