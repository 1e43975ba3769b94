import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { canonicalJson } from "./canonical-json.ts";

const encoder = new TextEncoder();

/** This is synchronous so that it can run inside a storage transaction. It works in a Worker, Node and a browser. */
export function sha256Hex(data: string | Uint8Array): string {
  return bytesToHex(sha256(typeof data === "string" ? encoder.encode(data) : data));
}

export function digestOf(value: unknown): string {
  return sha256Hex(canonicalJson(value));
}

export function randomHex(bytes: number): string {
  return bytesToHex(randomBytes(bytes));
}
