import { z } from "zod";
import { LIMITS } from "./limits.ts";
import type { Briefing } from "./run.ts";

/** The agent's setting that holds the hash of the text that was added to its instructions. */
export const INSTRUCTIONS_SETTING = "instructions_sha256";

export const AddedInstructions = z.string().min(1).max(LIMITS.instructionsChars);

/** The briefing as an agent with added instructions reads it. A trace always holds the scenario's own. */
export function briefingWith(briefing: Briefing, added: string | undefined): Briefing {
  return added === undefined ? briefing : { ...briefing, instructions: `${briefing.instructions}\n\n${added}` };
}
