import { z } from "zod";
import { OpenObject } from "./fields.ts";
import type { JsonObject } from "./json.ts";
import { VERSIONS } from "./versions.ts";

export const Failure = z
  .object({
    schema_version: z.literal(VERSIONS.failure),
    code: z.string().min(1),
    category: z.enum([
      "target",
      "geometry",
      "dialogue",
      "lifecycle",
      "validation",
      "outcome",
      "authentication",
      "authorization",
      "limit",
      "infrastructure",
    ]),
    message: z.string().min(1),
    retryable: z.boolean(),
    details: OpenObject,
  })
  .meta({ id: "Failure", description: "The one shape of HTTP errors and refused actions. Codes are an open list." });
export type Failure = z.infer<typeof Failure>;
export type FailureCategory = Failure["category"];

export const ErrorReply = z.object({ error: Failure }).meta({ id: "ErrorReply" });

export function failure(category: FailureCategory, code: string, message: string, details: JsonObject = {}): Failure {
  return { schema_version: VERSIONS.failure, code, category, message, retryable: false, details };
}

/** The failures of the service itself. A scenario's refusals are not here: they come inside a 200. */
export const SERVICE_FAILURES = {
  authentication_failed: { status: 401, category: "authentication", retryable: false },
  forbidden: { status: 403, category: "authorization", retryable: false },
  run_not_found: { status: 404, category: "target", retryable: false },
  trial_set_not_found: { status: 404, category: "target", retryable: false },
  dataset_not_found: { status: 404, category: "target", retryable: false },
  key_not_found: { status: 404, category: "target", retryable: false },
  note_not_found: { status: 404, category: "target", retryable: false },
  account_not_found: { status: 404, category: "target", retryable: false },
  link_not_found: { status: 404, category: "target", retryable: false },
  participant_not_found: { status: 404, category: "target", retryable: false },
  route_not_found: { status: 404, category: "target", retryable: false },
  payload_too_large: { status: 413, category: "limit", retryable: false },
  invalid_request: { status: 400, category: "validation", retryable: false },
  credential_rejected: { status: 400, category: "validation", retryable: false },
  idempotency_conflict: { status: 409, category: "validation", retryable: false },
  run_terminal: { status: 409, category: "lifecycle", retryable: false },
  run_active: { status: 409, category: "lifecycle", retryable: false },
  trial_taken: { status: 409, category: "lifecycle", retryable: false },
  run_in_trial_set: { status: 409, category: "lifecycle", retryable: false },
  dataset_in_use: { status: 409, category: "lifecycle", retryable: false },
  cohort_fixed: { status: 409, category: "lifecycle", retryable: false },
  integrity_failed: { status: 409, category: "infrastructure", retryable: false },
  rate_limited: { status: 429, category: "limit", retryable: true },
  internal_error: { status: 500, category: "infrastructure", retryable: false },
  user_pending: { status: 503, category: "lifecycle", retryable: true },
  service_unavailable: { status: 503, category: "infrastructure", retryable: true },
  service_overloaded: { status: 503, category: "infrastructure", retryable: false },
} as const satisfies Record<string, { status: number; category: FailureCategory; retryable: boolean }>;
export type ServiceCode = keyof typeof SERVICE_FAILURES;

export function serviceFailure(code: ServiceCode, message: string, details: JsonObject = {}): Failure {
  const { category, retryable } = SERVICE_FAILURES[code];
  return { ...failure(category, code, message, details), retryable };
}
