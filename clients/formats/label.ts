import { LIMITS } from "../../core/protocol/limits.ts";
import { clipped } from "../../core/protocol/wording.ts";

/** Cuts text to what the lab takes as a label or a setting. The ellipsis counts toward that limit too. */
export function asLabel(text: string): string {
  return clipped(text, LIMITS.labelChars - 1);
}
