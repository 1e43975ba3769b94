import { sameJson } from "./canonical-json.ts";
import { digestOf } from "./digest.ts";
import { Evidence } from "./evidence.ts";
import { Provenance, type Run } from "./run.ts";
import type { TraceEntry } from "./trace.ts";

/** The SHA-256 of the canonical array of all entries, each cut to its five fields. */
export function sealOf(trace: readonly TraceEntry[]): string {
  return digestOf(
    trace.map(({ sequence, kind, schema_version, occurred_at, payload }) => ({
      sequence,
      kind,
      schema_version,
      occurred_at,
      payload,
    })),
  );
}

/** Why this is not intact, sealed evidence, or null if it is. It takes nothing on trust, the shape included. */
export function findSealFault(value: unknown): string | null {
  if (!Evidence.safeParse(value).success) return "it does not have the shape of evidence";
  // Zod's copy leaves out unknown keys, which the seal covers.
  const { run, trace, integrity } = value as Evidence;
  if (integrity.sealed_sha256 === null) return "the run had not ended, so there is no seal";
  try {
    if (sealOf(trace) !== integrity.sealed_sha256) return "the trace does not hash to its seal";
  } catch {
    return "it holds a value that no sealed trace can hold";
  }
  return findDisagreement(run, trace) ?? (integrity.status === "verified" ? null : "the lab reported it as failed");
}

export function verifyEvidence(value: unknown): boolean {
  return findSealFault(value) === null;
}

/** `run` is outside the seal, so this checks it against the first and last entries, which are inside. */
export function findDisagreement(run: Run, trace: readonly TraceEntry[]): string | null {
  const [first, last] = [trace[0], trace.at(-1)];
  if (first?.kind !== "episode_started" || last?.kind !== "episode_cleanup") return "the trace is not whole";
  if (trace.some((entry, index) => entry.sequence !== index + 1)) return "the trace has a gap";

  const { outcome, action_count, hidden } = last.payload;
  const sealed: Run = {
    ...first.payload,
    id: first.payload.run_id,
    status: outcome.status,
    outcome,
    action_count,
    ended_at: last.occurred_at,
  };
  const fields = [...Provenance.keyof().options, "status", "outcome", "action_count", "ended_at"] as const;
  if (![undefined, hidden.id].includes(run.upstream_task_id)) return "run.upstream_task_id disagrees with the trace";
  if (![undefined, first.payload.settings.recorded_verdict].includes(run.recorded_verdict))
    return "run.recorded_verdict disagrees with the trace";
  const field = fields.find((name) => !sameJson(run[name], sealed[name]));
  return field ? `run.${field} disagrees with the trace` : null;
}
