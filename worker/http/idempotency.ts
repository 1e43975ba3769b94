import { sha256Hex } from "../../core/protocol/digest.ts";
import type { Retry } from "../../core/protocol/idempotency.ts";
import type { Context } from "../env.ts";

/** The request's Idempotency-Key, scoped to the credential and the path. Only hashes are kept. */
export function retryOf(c: Context, credentialHash: string, bodyText: string): Retry | null {
  const key = c.req.header("Idempotency-Key");
  return key ? { key: sha256Hex(`${credentialHash}\n${c.req.path}\n${key}`), bodyHash: sha256Hex(bodyText) } : null;
}

/**
 * How long the caller prefers to wait for a simulated user (RFC 7240). It is honoured only with an Idempotency-Key,
 * since a caller whose wait runs out has to repeat the request.
 */
export function preferredWaitMs(c: Context, retry: Retry | null): number | null {
  return retry && statedWaitMs(c);
}

export function statedWaitMs(c: Context): number | null {
  const [, seconds] = /\bwait=(\d{1,4})\b/i.exec(c.req.header("Prefer") ?? "") ?? [];
  return seconds ? Number(seconds) * 1000 : null;
}
