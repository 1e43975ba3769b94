import { randomHex } from "../core/protocol/digest.ts";
import { timestamp } from "../core/protocol/fields.ts";

export function newId(kind: "account" | "key" | "run" | "set" | "note" | "link" | "login" | "participant"): string {
  return `${kind}_${randomHex(12)}`;
}

export function isRunId(id: string): boolean {
  return /^run_[0-9a-f]{24}$/.test(id);
}

export function now(offsetMs = 0): string {
  return timestamp(Date.now() + offsetMs);
}
