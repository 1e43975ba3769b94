import { Buffer } from "node:buffer";
import { createHmac, scryptSync, timingSafeEqual } from "node:crypto";
import { randomHex, sha256Hex } from "../core/protocol/digest.ts";

/**
 * This scrypt cost is within workerd's cap on N × r × p. PBKDF2 is not used, because deployed
 * Workers refuse it at a safe iteration count.
 */
const COST = { N: 16384, r: 8, p: 5 };
const HASH_BYTES = 32;

/** The cost is stored with the hash, so that it can be raised later. */
export function hashPassword(password: string): string {
  const salt = randomHex(16);
  return ["scrypt", COST.N, COST.r, COST.p, salt, derive(password, salt, COST)].join("$");
}

/** With no stored hash it still does the work, so that timing does not tell which usernames exist. */
export function checkPassword(password: string, stored: string | null | undefined): boolean {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = "", hash = ""] = stored?.split("$") ?? [];
  return sameSecret(derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) }), hash);
}

export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256Hex(a)), Buffer.from(sha256Hex(b)));
}

/**
 * A token is derived from the API key, which is never stored. Asking again gives the same token, so
 * only its hash needs to be kept.
 */
export function runToken(apiKey: string, runId: string): string {
  return `tb_${createHmac("sha256", apiKey).update(runId).digest("hex").slice(0, 32)}`;
}

function derive(password: string, salt: string, cost: typeof COST): string {
  return scryptSync(password.normalize("NFKC"), salt, HASH_BYTES, cost).toString("hex");
}
