import type { Retry } from "../../durable/command.ts";
import { sha256Hex } from "../../protocol/digest.ts";
import type { Context } from "../env.ts";

/** The request's Idempotency-Key, scoped to the credential and the path. Only hashes are kept. */
export function retryOf(c: Context, credentialHash: string, bodyText: string): Retry | null {
  const key = c.req.header("Idempotency-Key");
  return key ? { key: sha256Hex(`${credentialHash}\n${c.req.path}\n${key}`), bodyHash: sha256Hex(bodyText) } : null;
}
