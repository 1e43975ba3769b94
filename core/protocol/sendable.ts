import { maskCredentials } from "./credentials.ts";
import { LIMITS } from "./limits.ts";

const ROOM_FOR_MASKS_BYTES = 1024;

/**
 * Truncates a model's text and masks credentials in it, so that a long reply or an invented key does not stop the run.
 */
export function sendable(text: string): string {
  const room = new Uint8Array(Math.min(text.length * 3, LIMITS.messageBytes - ROOM_FOR_MASKS_BYTES));
  return maskCredentials(text.slice(0, new TextEncoder().encodeInto(text, room).read));
}
