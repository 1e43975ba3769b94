import { ApiError } from "../core/protocol/api-error.ts";
import { d1Reason } from "../log/log.ts";

/** Whether storage, and not our own code, is what failed. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof ApiError) return false;
  // A Durable Object's errors arrive as plain Errors, with only their message and own properties.
  const { retryable, overloaded, durableObjectReset } = error as Error & Record<string, unknown>;
  return Boolean(
    retryable || overloaded || durableObjectReset || d1Reason(error) || error.message.startsWith("Failed query"),
  );
}

/** Whether a Durable Object turned the call away for its load. Calling it again would only add to that. */
export function isOverloaded(error: unknown): boolean {
  return error instanceof Error && "overloaded" in error && Boolean(error.overloaded);
}

/** Strips the bound values from drizzle's error, because the runtime logs whatever a Durable Object throws. */
export function rethrowWithoutValues(error: unknown): never {
  const fromQuery = error instanceof Error && error.message.startsWith("Failed query");
  throw fromQuery ? new Error(d1Reason(error) ?? "D1_ERROR") : error;
}
