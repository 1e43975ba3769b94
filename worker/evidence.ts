import { z } from "zod";
import { ApiError } from "../core/protocol/api-error.ts";
import { sha256Hex } from "../core/protocol/digest.ts";
import type { Evidence, Integrity } from "../core/protocol/evidence.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import type { Run } from "../core/protocol/run.ts";
import { findDisagreement } from "../core/protocol/seal.ts";
import { actionsOf, type RecordedAction, TraceEntry } from "../core/protocol/trace.ts";
import { isSimulated } from "../core/protocol/user.ts";
import { VERSIONS } from "../core/protocol/versions.ts";
import type { FoundRun } from "./find-run.ts";

const Trace = z.array(TraceEntry);

/** The run's evidence, with its seal checked against what is stored now. */
async function readEvidence({ run, sealedSha256, traceJson }: FoundRun): Promise<Evidence> {
  const json = await traceJson();
  const trace = parseTrace(json);
  const status = (): Integrity["status"] => {
    if (json === null || trace.length === 0) return "failed";
    if (run.status === "active") return trace.at(-1)?.kind === "episode_cleanup" ? "failed" : "active_unsealed";
    // The stored text is already canonical JSON, so it can be hashed as it is.
    return sha256Hex(json) === sealedSha256 && findDisagreement(run, trace) === null ? "verified" : "failed";
  };
  const integrity = { status: status(), canonicalization: VERSIONS.canonicalJson, sealed_sha256: sealedSha256 };
  return { schema_version: VERSIONS.evidence, run, trace, integrity };
}

/** Whether a simulated user's reasoning and calls are kept from the caller, to whom they would give the task away. */
export function hidesUser({ status, deterministic_inputs }: Run): boolean {
  return status === "active" && isSimulated(deterministic_inputs.user);
}

export function isUserCall({ actor, request }: Pick<RecordedAction, "actor" | "request">): boolean {
  return actor === "user" && request.action !== "respond";
}

export async function readShownEvidence(found: FoundRun): Promise<Evidence> {
  const evidence = await readEvidence(found);
  if (!hidesUser(found.run)) return evidence;
  const actions = actionsOf(evidence.trace);
  const trace = evidence.trace.map((entry): TraceEntry => {
    if (entry.kind !== "action_requested" && entry.kind !== "action_result") return entry;
    const { action_sequence } = entry.payload;
    const action = actions[action_sequence - 1];
    const isPrivate =
      action &&
      (isUserCall(action) ||
        (entry.kind === "action_requested" && action.actor === "user" && action.request.reasoning));
    return isPrivate ? { ...entry, payload: { action_sequence, withheld: true } } : entry;
  });
  return { ...evidence, trace };
}

/** Throws if the trace fails its integrity check. Use it for anything that would be wrong if the trace had changed. */
export async function readIntactTrace(found: FoundRun): Promise<TraceEntry[]> {
  const { trace, integrity } = await readEvidence(found);
  if (integrity.status !== "failed") return trace;
  throw new ApiError(
    "integrity_failed",
    "The stored run no longer matches its seal. Its evidence shows what is stored.",
  );
}

function parseTrace(json: string | null): TraceEntry[] {
  try {
    const value = parseJson(json ?? "");
    return Trace.safeParse(value).success ? (value as TraceEntry[]) : [];
  } catch {
    return [];
  }
}
