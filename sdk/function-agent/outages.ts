import { ProtocolError, TransportError } from "../errors.ts";
import { field } from "./replies.ts";

/** A program exits with this code (EX_TEMPFAIL in sysexits.h) to report an outage, which leaves its run unscored. */
export const OUTAGE_EXIT_CODE = 75;

/** These codes and names are from Node, its fetch and the providers' own clients. */
const NO_REPLY = new Set([
  "APIConnectionError",
  "APIConnectionTimeoutError",
  "EAI_AGAIN",
  "ECONNREFUSED",
  "ECONNRESET",
  "EHOSTUNREACH",
  "ENETUNREACH",
  "ENOTFOUND",
  "ETIMEDOUT",
  "UND_ERR_BODY_TIMEOUT",
  "UND_ERR_CONNECT_TIMEOUT",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_SOCKET",
]);
const MAX_DEPTH = 16;

/** Whether an error, or one that caused it, is an HTTP 408, 429 or 5xx, or a connection that failed. */
export function isOutage(error: unknown): boolean {
  return findOutage(error, MAX_DEPTH);
}

function findOutage(error: unknown, depth: number): boolean {
  if (!error || depth === 0) return false;
  if (error instanceof TransportError || error instanceof ProtocolError) return true;
  const status = statusOf(error);
  if (status !== undefined) return status === 408 || status === 429 || status >= 500;
  const names = [field(error, "code"), field(field(error, "constructor"), "name")];
  if (names.some((name) => typeof name === "string" && NO_REPLY.has(name))) return true;

  // When the AI SDK has retried, the last attempt's error is the one that ended the call.
  const cause = field(error, "lastError") ?? field(error, "cause");
  const group = field(error, "errors");
  const causes = !cause && Array.isArray(group) && group.length > 0 ? group : [cause];
  return causes.every((each) => findOutage(each, depth - 1));
}

function statusOf(error: unknown): number | undefined {
  return [error, field(error, "response"), field(error, "$metadata")]
    .flatMap((holder) => ["status", "statusCode", "httpStatusCode"].map((name) => field(holder, name)))
    .find((status): status is number => typeof status === "number" && status >= 400 && status < 600);
}
