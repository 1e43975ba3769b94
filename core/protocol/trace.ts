import { z } from "zod";
import { ActionResponse, Actor } from "./action.ts";
import { Count, Label, NoteText, OpenObject, Ordinal, Sha256, Timestamp } from "./fields.ts";
import { ACTIVE } from "./outcome.ts";
import { Briefing, Observation, Outcome, Provenance, ResetProof } from "./run.ts";
import { VERSIONS } from "./versions.ts";

export const AnnotationRequest = z.strictObject({ label: Label, note: NoteText, action_sequence: Ordinal });
export type AnnotationRequest = z.infer<typeof AnnotationRequest>;

/** One that an earlier release stored may have a blank label. */
export const StoredAnnotation = AnnotationRequest.extend({ label: Label });

export const Annotation = z.object({ ...StoredAnnotation.shape, trace_sequence: Ordinal, occurred_at: Timestamp });
export type Annotation = z.infer<typeof Annotation>;

const Inherited = z.literal(true).optional().describe("On an action that a fork took over from its parent.");

const Requested = z.object({
  action_sequence: Ordinal,
  receipt_id: z.string(),
  inherited: Inherited,
  actor: Actor,
  request: OpenObject,
  request_json: z.string().describe("The body's exact text, which play and replay parse."),
  tool_result_json: z
    .string()
    .optional()
    .describe("What a team's own tool returned and changed, so that a replay needs no tools. No agent is shown it."),
});

const Result = z.object({
  action_sequence: Ordinal,
  receipt_id: z.string(),
  inherited: Inherited,
  before_observation: Observation,
  after_observation: Observation,
  before_state_digest: Sha256,
  after_state_digest: Sha256,
  response: ActionResponse,
  outcome: Outcome,
});
export type ActionResult = z.infer<typeof Result>;

const Withheld = z
  .object({ action_sequence: Ordinal, withheld: z.literal(true) })
  .describe("A private one, while the run is active.");

const SharedDataDigest = Sha256.optional().describe(
  "Of the data set that the run shares with others, as it is in memory.",
);

function entry<Kind extends string, Payload extends z.ZodType>(kind: Kind, payload: Payload) {
  return z.object({
    sequence: Ordinal,
    kind: z.literal(kind),
    schema_version: z.literal(VERSIONS.traceEntry),
    occurred_at: Timestamp,
    payload,
  });
}

export const TraceEntry = z
  .discriminatedUnion("kind", [
    entry(
      "episode_started",
      Provenance.omit({ id: true }).extend({
        run_id: z.string(),
        briefing: Briefing,
        observation: Observation,
        reset_proof: ResetProof,
        // This stays outside the reset proof, because the released CLI compares that whole when it verifies an export.
        shared_data_digest: SharedDataDigest,
      }),
    ),
    entry("action_requested", z.union([Requested, Withheld])),
    entry("action_result", z.union([Result, Withheld])),
    entry("annotation", z.object(StoredAnnotation.shape)),
    entry(
      "episode_cleanup",
      z.object({
        outcome: Outcome,
        action_count: Count,
        final_state_digest: Sha256,
        cleanup_proof: z.object({
          fresh_state_digest: Sha256,
          shared_data_digest: SharedDataDigest,
          matches_initial_state: z.boolean(),
        }),
        hidden: OpenObject.describe("The task's answers, which no reply holds while the run is active."),
      }),
    ),
  ])
  .meta({ id: "TraceEntry" });
export type TraceEntry = z.infer<typeof TraceEntry>;
export type EntryOf<Kind extends TraceEntry["kind"]> = Extract<TraceEntry, { kind: Kind }>;

export function entriesOf<Kind extends TraceEntry["kind"]>(trace: readonly TraceEntry[], kind: Kind): EntryOf<Kind>[] {
  return trace.filter((entry): entry is EntryOf<Kind> => entry.kind === kind);
}

/** An action's two entries as one record. */
export type RecordedAction = z.infer<typeof Requested> & ActionResult & { occurred_at: string };

const WITHHELD = { actor: "user" as const, request: { action: "(withheld)" }, request_json: "{}" };

/**
 * Joins each request in a trace to its result. An action whose result is withheld reads as one that changed nothing.
 */
export function actionsOf(trace: readonly TraceEntry[]): RecordedAction[] {
  const actions: RecordedAction[] = [];
  for (const [index, entry] of trace.entries()) {
    const next = trace[index + 1];
    if (entry.kind !== "action_requested" || next?.kind !== "action_result") continue;
    const requested = "withheld" in entry.payload ? WITHHELD : entry.payload;
    const result =
      "withheld" in next.payload ? withheldResult(trace, actions.at(-1), next.payload.action_sequence) : next.payload;
    actions.push({ ...requested, ...result, occurred_at: entry.occurred_at });
  }
  return actions;
}

function withheldResult(
  trace: readonly TraceEntry[],
  last: RecordedAction | undefined,
  action_sequence: number,
): ActionResult {
  const observation = last?.after_observation ?? (trace[0] as EntryOf<"episode_started">).payload.observation;
  return {
    action_sequence,
    receipt_id: "",
    before_state_digest: "",
    after_state_digest: "",
    outcome: ACTIVE,
    before_observation: observation,
    after_observation: observation,
    response: { ok: true, result: {} },
  };
}
