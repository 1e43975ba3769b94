import { type FailureCategory, failure } from "../protocol/failure.ts";
import { isJsonObject, type JsonObject, jsonDepth } from "../protocol/json.ts";
import { LIMITS } from "../protocol/limits.ts";
import { parseJsonObject } from "../protocol/parse-json.ts";
import { clipped } from "../protocol/wording.ts";
import type { Refusal, ToolCall } from "./scenario.ts";

/** Reads either form of an action, `{action, ...parameters}` or `{action: "call_tool", name, arguments}`. */
export function readToolCall(request: JsonObject, example = "{}"): { ok: true; call: ToolCall } | Refusal {
  const { action, actor, name } = request;
  if (typeof action !== "string") {
    return refusal("validation", "missing_action", 'The request needs a string "action" that names a tool.');
  }
  if (actor !== undefined && actor !== null) {
    return refusal("validation", "actor_not_allowed", 'You play only the agent in this run. Leave out "actor".');
  }
  if (action !== "call_tool") return { ok: true, call: { name: action, arguments: request } };

  if (typeof name !== "string") {
    return refusal("validation", "invalid_parameter", 'call_tool needs a string "name" that names a tool.', {
      parameter: "name",
    });
  }
  const parsed = readArguments(request.arguments);
  if (!parsed) {
    const message = `"arguments" must be an object, or the valid JSON text of one, such as ${example}.`;
    return refusal("validation", "invalid_arguments", message);
  }
  return { ok: true, call: { name, arguments: parsed } };
}

function readArguments(value: unknown): JsonObject | null {
  // Models often send nothing, or empty text, for a tool that has no parameters.
  if (value === undefined || value === null) return {};
  if (typeof value !== "string") return isJsonObject(value) ? value : null;
  if (value.trim() === "") return {};
  return jsonDepth(value) > LIMITS.jsonDepth ? null : parseJsonObject(value);
}

export function refusal(category: FailureCategory, code: string, message: string, details?: JsonObject): Refusal {
  return { ok: false, failure: failure(category, code, message, details) };
}

const ECHO_CHARS = 60;

/** Shortens an agent's text and makes it valid Unicode, so that a refusal can quote it in the trace. */
export function echo(text: string): string {
  return clipped(text, ECHO_CHARS);
}
