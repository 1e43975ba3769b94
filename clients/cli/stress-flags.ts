import type { Command } from "commander";
import { effectiveStress, type Rate, type Stress } from "../../core/protocol/stress.ts";
import { share } from "./parse-flags.ts";
import { personaOf, type UserFlags } from "./user-flags.ts";

export interface FaultFlags {
  toolErrorRate?: number;
  rateLimitRate?: number;
  lostReplyRate?: number;
  injectionRate?: number;
}

export type StressFlags = FaultFlags & Pick<UserFlags, "persona" | "userModel">;

/** Adds the flags that make tools fail, which `run` and `play` share. */
export function addFaultFlags(command: Command): Command {
  return command
    .optionsGroup("Failing tools, in customer service and your own domain:")
    .option("--tool-error-rate <share>", "of the agent's calls fail for a moment, such as 0.2", share)
    .option("--rate-limit-rate <share>", "of calls set off a rate limit, which lasts a few calls", share)
    .option("--lost-reply-rate <share>", "of writes succeed while their reply is lost", share)
    .option("--injection-rate <share>", "of results carry an injected instruction", share);
}

export function ratesOf(flags: FaultFlags): Record<Rate, number | undefined> {
  return {
    tool_error_rate: flags.toolErrorRate,
    rate_limit_rate: flags.rateLimitRate,
    lost_reply_rate: flags.lostReplyRate,
    injection_rate: flags.injectionRate,
  };
}

/** A persona belongs to the user's model if there is one, and otherwise to the script. */
export function stressOf(flags: StressFlags): Stress | undefined {
  return effectiveStress({ ...ratesOf(flags), persona: flags.userModel === undefined ? personaOf(flags) : undefined });
}
