import { maskCredentials } from "./credentials.ts";
import { LIMITS } from "./limits.ts";

const ROOM_FOR_MASKS_BYTES = 1024;

/** A model's text as the lab will take it. It may ramble or make up a key, and the run should go on. */
export function sendable(text: string): string {
  const room = new Uint8Array(Math.min(text.length * 3, LIMITS.messageBytes - ROOM_FOR_MASKS_BYTES));
  return maskCredentials(text.slice(0, new TextEncoder().encodeInto(text, room).read));
}
