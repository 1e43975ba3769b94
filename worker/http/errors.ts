import { ApiError } from "../../core/protocol/api-error.ts";
import { SERVICE_FAILURES, serviceFailure } from "../../core/protocol/failure.ts";
import { logError } from "../../log/log.ts";
import { isOutage, isOverloaded } from "../../store/errors.ts";
import { findDiskProblem } from "../disk.ts";
import type { Env } from "../env.ts";
import { API_HEADERS } from "./headers.ts";

export function errorResponse({ code, message, details }: ApiError): Response {
  const headers = new Headers(API_HEADERS);
  if (code === "authentication_failed") headers.set("WWW-Authenticate", "Bearer");
  if (details.retry_after_seconds) headers.set("Retry-After", String(details.retry_after_seconds));
  const body = JSON.stringify({ error: serviceFailure(code, message, details) });
  return new Response(body, { status: SERVICE_FAILURES[code].status, headers });
}

/** Turns what a handler threw into a refusal. If the lab itself has failed on a full disk, the refusal says so. */
export async function explainError(env: Env, error: unknown, request_id?: string): Promise<ApiError> {
  const refusal = asApiError(error, request_id);
  const problem = refusal !== error && (await findDiskProblem(env));
  return problem ? new ApiError(refusal.code, problem, refusal.details) : refusal;
}

/** Only the lab's own failures carry the request id in their body, so that two refusals can be indistinguishable. */
function asApiError(error: unknown, request_id?: string): ApiError {
  if (error instanceof ApiError) return error;
  const details = { request_id };
  logError("request_failed", error, details);
  if (isOverloaded(error)) {
    return new ApiError(
      "service_overloaded",
      "A run is getting more requests than the lab can serve. Send it fewer at a time.",
      details,
    );
  }
  return isOutage(error)
    ? new ApiError(
        "service_unavailable",
        "The lab cannot reach its storage. Try again, with the same Idempotency-Key.",
        details,
      )
    : new ApiError(
        "internal_error",
        "The lab failed on this request. Its operator can look up the request id.",
        details,
      );
}
