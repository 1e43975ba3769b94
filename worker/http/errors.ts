import { ApiError } from "../../core/protocol/api-error.ts";
import { SERVICE_FAILURES, serviceFailure } from "../../core/protocol/failure.ts";
import { logError } from "../../log/log.ts";
import { isOutage } from "../../store/errors.ts";
import { API_HEADERS } from "./headers.ts";

export function errorResponse({ code, message, details }: ApiError): Response {
  const headers = new Headers(API_HEADERS);
  if (code === "authentication_failed") headers.set("WWW-Authenticate", "Bearer");
  if (details.retry_after_seconds) headers.set("Retry-After", String(details.retry_after_seconds));
  const body = JSON.stringify({ error: serviceFailure(code, message, details) });
  return new Response(body, { status: SERVICE_FAILURES[code].status, headers });
}

/** Only the lab's own failures carry the request id in their body, so that two refusals can be indistinguishable. */
export function asApiError(error: unknown, request_id?: string): ApiError {
  if (error instanceof ApiError) return error;
  const details = { request_id };
  logError("request_failed", error, details);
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
