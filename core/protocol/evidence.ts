import { z } from "zod";
import { Diagnosis } from "./diagnosis.ts";
import { Name, NoteText, Ordinal, Sha256, Timestamp } from "./fields.ts";
import { Run } from "./run.ts";
import { TraceEntry } from "./trace.ts";
import { VERSIONS } from "./versions.ts";

export const Integrity = z.object({
  status: z.enum(["active_unsealed", "verified", "failed"]),
  canonicalization: z.literal(VERSIONS.canonicalJson),
  sealed_sha256: Sha256.nullable(),
});
export type Integrity = z.infer<typeof Integrity>;

export const Evidence = z
  .object({ schema_version: z.literal(VERSIONS.evidence), run: Run, trace: z.array(TraceEntry), integrity: Integrity })
  .meta({ id: "Evidence" });
export type Evidence = z.infer<typeof Evidence>;

export const NoteRequest = z.strictObject({ label: Name, note: NoteText, action_sequence: Ordinal.nullish() });
export type NoteRequest = z.infer<typeof NoteRequest>;

export const Note = z
  .object({
    id: z.string(),
    label: z.string(),
    note: z.string(),
    action_sequence: Ordinal.nullable(),
    author: z.enum(["key", "owner"]),
    created_at: Timestamp,
  })
  .meta({ id: "Note" });
export type Note = z.infer<typeof Note>;

export const Review = z.object({
  diagnosis: z.union([Diagnosis, z.null()]).describe("Null when the seal failed, or the run could not be diagnosed."),
  notes: z.array(Note),
});
export type Review = z.infer<typeof Review>;

export const EvidenceExport = z.object({
  ...Evidence.shape,
  review: Review.optional().describe("On an ended run. It is outside the seal."),
});
export type EvidenceExport = z.infer<typeof EvidenceExport>;
