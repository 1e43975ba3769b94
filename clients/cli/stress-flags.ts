import { effectiveStress, type Stress } from "../../core/protocol/stress.ts";
import { personaOf, type UserFlags } from "./user-flags.ts";

export type StressFlags = Pick<UserFlags, "persona" | "userModel">;

/** A persona belongs to the user's model if there is one, and otherwise to the script. */
export function stressOf({ persona, userModel }: StressFlags): Stress | undefined {
  return effectiveStress({ persona: userModel === undefined ? personaOf({ persona }) : undefined });
}
