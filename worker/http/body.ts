import { bodyLimit } from "hono/body-limit";
import type { z } from "zod";
import { ApiError } from "../../core/protocol/api-error.ts";
import { parseSealable } from "../../core/protocol/canonical-json.ts";
import { findCredential } from "../../core/protocol/credentials.ts";
import { type JsonObject, jsonDepth, utf8Length } from "../../core/protocol/json.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import type { Context } from "../env.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

/** The body's exact text, less a byte order mark. The limit is applied here, so that a bad key is refused before it. */
export async function readText(c: Context, maxSize: number = LIMITS.bodyBytes): Promise<string> {
  const onError = () => Promise.reject(tooLarge("The body", maxSize));
  await bodyLimit({ maxSize, onError })(c, async () => {});
  const bytes = await c.req.raw.arrayBuffer();
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new ApiError("invalid_request", "The body is not valid UTF-8.");
  }
}

/** Any object within the limits is an action. Whether it is a good one is for the scenario to say. */
export function checkAction(text: string, messageBytes: number = LIMITS.messageBytes): void {
  const action = parseJsonObject(text);
  for (const name of ["arguments", "content"]) {
    if (bytesOf(action?.[name]) > messageBytes) throw tooLarge(`"${name}"`, messageBytes);
  }
  requireObject(text, action);
}

export function parseBody<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  fractionsIn: readonly string[] = [],
): z.infer<Schema> {
  const plain = requireObject(text, parseJsonObject(text));
  validate(plain, schema, "field");
  // What is stored is the sealable reading, in which a fraction is a string. Each reading lets through a value that
  // the other catches: 0.5 as a label, and 1.00000000000000000001 as an ordinal.
  const sealable = parseSealable(text) as JsonObject;
  for (const name of fractionsIn) if (name in plain) sealable[name] = plain[name];
  validate(sealable, schema, "field");
  return sealable as z.infer<Schema>;
}

export function parseQuery<Schema extends z.ZodType>(query: object, schema: Schema): z.infer<Schema> {
  return validate(query, schema, "query parameter");
}

/** Scans the raw text, so a duplicate key cannot hide a value that `request_json` would keep. */
export function rejectCredentials(text: string): void {
  const kind = findCredential(text);
  if (!kind) return;
  throw new ApiError(
    "credential_rejected",
    `The body holds what looks like ${kind}. Nothing was stored. Take it out and send again.`,
  );
}

function bytesOf(value: unknown): number {
  try {
    return utf8Length(typeof value === "string" ? value : JSON.stringify(value ?? ""));
  } catch {
    // The value is too deep to serialise, and the depth check that follows refuses it.
    return 0;
  }
}

function requireObject(text: string, value: JsonObject | null): JsonObject {
  if (jsonDepth(text) > LIMITS.jsonDepth) {
    throw new ApiError("invalid_request", `The body is nested more than ${LIMITS.jsonDepth} levels deep.`);
  }
  if (value) return value;
  throw new ApiError("invalid_request", "The body must be one JSON object. Send {} if there is nothing to say.");
}

function validate<Schema extends z.ZodType>(value: unknown, schema: Schema, noun: string): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;

  const [issue] = result.error.issues;
  if (issue?.code !== "unrecognized_keys") {
    const field = issue?.path.join(".");
    throw new ApiError("invalid_request", `The ${noun} ${field} is not valid. ${issue?.message}.`, { field });
  }
  // The name is the caller's own text, so it is repeated only when it is plainly a name.
  const [name = ""] = issue.keys;
  const field = /^[a-z_-]{1,32}$/i.test(name) && !findCredential(name) ? [...issue.path, name].join(".") : undefined;
  throw new ApiError("invalid_request", `Unknown ${noun}${field ? ` ${field}` : ""}. See /api/v1/openapi.json.`, {
    field,
  });
}

function tooLarge(what: string, limitBytes: number): ApiError {
  return new ApiError("payload_too_large", `${what} is over the limit of ${limitBytes / 1024} KiB.`, {
    limit_bytes: limitBytes,
  });
}
