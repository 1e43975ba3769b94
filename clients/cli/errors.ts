import { ConfigurationError, TavernBenchError, TypedError } from "../../sdk/errors.ts";
import { printable } from "./output.ts";

/** The command was called wrongly. The process exits with code 2, where most errors give 1. */
export class UsageError extends TavernBenchError {
  override readonly name = "UsageError";
}

/** The local lab cannot start or stop. */
export class LocalLabError extends TavernBenchError {
  override readonly name = "LocalLabError";
}

/** A login was not approved, or could not be revoked. */
export class LoginError extends TavernBenchError {
  override readonly name = "LoginError";
}

/** The lab cannot tell an ended login from a wrong key, but the command knows which it sent. */
export function messageOf(error: Error): string {
  const { TAVERNBENCH_HOST, TAVERNBENCH_API_KEY } = process.env;
  const isEndedLogin = error instanceof TypedError && error.status === 401 && TAVERNBENCH_HOST && !TAVERNBENCH_API_KEY;
  return isEndedLogin ? "The login has been revoked. Run tavernbench login again." : error.message;
}

/** The agent cannot be used, or has stopped its set. */
export class AgentError extends TavernBenchError {
  override readonly name = "AgentError";
}

/** Prints the error, and returns the exit code. */
export function reportError(error: unknown, asJson: boolean): number {
  const thrown = error instanceof Error ? error : new Error(String(error));
  const type = thrown.name;
  // A usage message can quote an argument, which may be an API key that was typed in the wrong place.
  const message = messageOf(thrown).replace(/tb_[0-9a-f]{32}/gi, "tb_…");
  const code = error instanceof TypedError ? error.code : undefined;
  const request_id = error instanceof TypedError && error.status >= 500 ? error.requestId : undefined;
  const plain = `tavernbench: ${message.split("\n").map(printable).join("\n")}${code ? ` (${[code, request_id].filter(Boolean).join(", ")})` : ""}`;
  console.error(asJson ? JSON.stringify({ status: "error", type, message, code, request_id }) : plain);
  return error instanceof UsageError || error instanceof ConfigurationError ? 2 : 1;
}
