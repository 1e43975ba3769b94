import { APICallError, InvalidResponseDataError } from "ai";
import { isContextOverflow } from "../core/protocol/context-overflow.ts";
import { maskCredentials } from "../core/protocol/credentials.ts";
import { parseJsonObject } from "../core/protocol/parse-json.ts";
import { clipped } from "../core/protocol/wording.ts";
import { ModelError, type ModelFault } from "./error.ts";

const QUOTED_CHARS = 500;
/** These account problems come as a 400 or a 429, though neither changing the request nor waiting helps. */
const ACCOUNT_AT_FAULT =
  /insufficient_quota|credit.balance|spend_limit|API usage limits|API_KEY_INVALID|"quotaId":\s*"[^"]*PerDay/i;
/** When they cannot parse their own model's tool call, llama.cpp and Ollama answer 500, and Groq answers 400. */
const UNPARSED_CALL = /failed to parse (?:tool call|input at pos)|error parsing tool call|tool_use_failed/i;

/** Turns any error from a model call into a ModelError, whose `fault` decides who is to blame and whether to retry. */
export function explainFailure(error: unknown, secrets: readonly string[]): ModelError {
  if (error instanceof ModelError) return error;
  const quoted = (text: string) => clipped(maskCredentials(text, secrets), QUOTED_CHARS);
  // A 200 with no choices in it is how a gateway passes on a failure of the provider behind it.
  if (InvalidResponseDataError.isInstance(error))
    return fromReply(200, JSON.stringify(error.data) ?? "", {}, error.message, quoted);
  if (!APICallError.isInstance(error)) {
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    return timedOut ? new ModelError("slow", "No reply in time.") : new ModelError("rejected", quoted(String(error)));
  }

  const { statusCode: status, responseBody: body = "", responseHeaders: headers = {} } = error;
  if (status === undefined) return new ModelError("unreachable", quoted(error.message));
  return fromReply(status, body, headers, error.message, quoted);
}

function fromReply(
  status: number,
  body: string,
  headers: Record<string, string>,
  fallback: string,
  quoted: (text: string) => string,
): ModelError {
  // A proxy's page is not quoted, since it can hold the request's headers.
  const said = /^\s*</.test(body) ? "a web page, not a model's reply" : quoted(messageIn(body) ?? fallback);
  return new ModelError(faultOf(status, body), `HTTP ${status}: ${said}`, requestedWaitMs(headers, body));
}

function faultOf(status: number, body: string): ModelFault {
  if (status === 200) {
    const inner = Number(Object(parseJsonObject(body)?.error).code);
    if (inner >= 400 && inner < 600) return faultOf(inner, body);
  }
  if (status === 200) return isContextOverflow(body) ? "context_overflow" : "busy";
  if (ACCOUNT_AT_FAULT.test(body) || status < 400 || [401, 402, 403, 404, 405].includes(status)) return "refused";
  if (status === 429) return "busy";
  if (isContextOverflow(body)) return "context_overflow";
  if (UNPARSED_CALL.test(body)) return "malformed_call";
  return status >= 500 || status === 408 || status === 409 ? "busy" : "rejected";
}

/** Servers that copy OpenAI's API do not all copy the shape of its errors. */
function messageIn(body: string): string | undefined {
  try {
    const reply = JSON.parse(body);
    const message = reply.error?.message ?? reply.message ?? reply.error ?? reply.detail;
    const text = typeof message === "string" ? message : JSON.stringify(message);
    // A gateway's own message is often no more than "Provider returned error".
    const { provider_name = "The provider", raw = reply.error?.innererror } = reply.error?.metadata ?? {};
    const inner = raw && (typeof raw === "string" ? raw : JSON.stringify(raw));
    return inner ? `${text}. ${provider_name} said: ${messageIn(inner) ?? inner}` : text;
  } catch {
    return body.trim() || undefined;
  }
}

/** OpenAI may give milliseconds, Retry-After may be seconds or a date, and Google puts it in the body. */
function requestedWaitMs(headers: Record<string, string>, body: string): number {
  const after = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "0";
  return Number(headers["retry-after-ms"]) || Number(after) * 1000 || Date.parse(after) - Date.now() || 0;
}
