import { type Failure, SERVICE_FAILURES, type ServiceCode, serviceFailure } from "../../core/protocol/failure.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import { d1Reason, logError } from "../../log/log.ts";
import { API_HEADERS } from "./headers.ts";

/** A refusal on its way to the caller. Its message must not echo what the caller sent. */
export class ApiError extends Error {
  readonly code: ServiceCode;
  readonly details: JsonObject;

  constructor(code: ServiceCode, message: string, details: JsonObject = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  static from({ code, message, details }: Failure): ApiError {
    return new ApiError(code as ServiceCode, message, details);
  }
}

export function invalidField(field: string, message: string): ApiError {
  return new ApiError("invalid_request", message, { field });
}

export function errorResponse({ code, message, details }: ApiError): Response {
  const headers = new Headers(API_HEADERS);
  if (code === "authentication_failed") headers.set("WWW-Authenticate", "Bearer");
  if (details.retry_after_seconds) headers.set("Retry-After", String(details.retry_after_seconds));
  const body = JSON.stringify({ error: serviceFailure(code, message, details) });
  return new Response(body, { status: SERVICE_FAILURES[code].status, headers });
}

/** Whether storage, and not our own code, is what failed. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof ApiError) return false;
  // An object's errors arrive as plain ones, with only their message and own properties.
  const { retryable, overloaded, durableObjectReset } = error as Error & Record<string, unknown>;
  return Boolean(
    retryable || overloaded || durableObjectReset || d1Reason(error) || error.message.startsWith("Failed query"),
  );
}

/** Only a failure of the lab's own has the request's id in its body, since two refusals must be able to read the same. */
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
