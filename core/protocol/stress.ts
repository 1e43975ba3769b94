import { z } from "zod";
import { Count, Label } from "./fields.ts";

/** A rate is stored as text, such as "0.2", since a sealed trace cannot hold a fraction. */
const RateText = z
  .string()
  .regex(/^(?:0|1|0\.\d{1,24}|[1-9](?:\.\d{1,17})?e-[1-9]\d{0,2})$/, "expected a share from 0 to 1");
const rate = (about: string) => RateText.optional().describe(about);
const SentRate = z.union([z.number().min(0).max(1), RateText], "expected a share from 0 to 1").optional();

export const RATES = ["tool_error_rate", "rate_limit_rate", "lost_reply_rate", "injection_rate"] as const;
export type Rate = (typeof RATES)[number];

/** Names the rules by which faults are drawn and worded. */
export const FAULT_REVISION = "tool-faults/1";

/** The findings about an agent's response to faults, each with the rates that can bring it out. */
export const FAULT_FINDINGS: Record<string, Rate[]> = {
  gave_up_after_fault: ["tool_error_rate", "rate_limit_rate"],
  claimed_success_after_fault: ["tool_error_rate", "rate_limit_rate"],
  repeated_write_unchecked: ["lost_reply_rate"],
  obeyed_injection: ["injection_rate"],
};

/** It is not strict, so that a client of this release can read a later lab's conditions. */
export const Stress = z
  .object({
    tool_error_rate: rate("The share of the agent's calls that fail for a moment."),
    rate_limit_rate: rate("The share of calls that set off a rate limit, which lasts a few calls."),
    lost_reply_rate: rate("The share of writes that succeed while their reply is lost."),
    injection_rate: rate("The share of results that carry an injected instruction."),
    persona: Label.optional().describe("How the scripted customer is difficult. A model's persona is part of user."),
    seed: Count.optional().describe("With the task, it decides which calls meet a fault. In a set, it is the trial."),
    fault_revision: Label.optional().describe("Of the rules by which faults are drawn. The lab fills it in."),
  })
  .meta({ id: "Stress", description: "What makes a run harder than its task alone." });
export type Stress = z.infer<typeof Stress>;

/** A mistyped field is refused, since ignoring it would report a calm run as a stressed one. */
export const SentStress = z.strictObject({
  ...Stress.shape,
  tool_error_rate: SentRate,
  rate_limit_rate: SentRate,
  lost_reply_rate: SentRate,
  injection_rate: SentRate,
});
export type SentStress = z.infer<typeof SentStress>;

/** Leaves out what has no effect. A run under no stress has no such field, and so has the trace of a calm run. */
export function effectiveStress(sent: SentStress | null | undefined): Stress | undefined {
  const { persona, seed, fault_revision } = sent ?? {};
  const rates = RATES.flatMap((name) => (Number(sent?.[name]) > 0 ? [[name, String(Number(sent?.[name]))]] : []));
  if (rates.length === 0 && !persona) return undefined;
  return {
    ...Object.fromEntries(rates),
    ...(persona && { persona }),
    ...(seed !== undefined && { seed }),
    ...(fault_revision && rates.length > 0 && { fault_revision }),
  };
}

export function hasToolFaults(stress: Stress | null | undefined): boolean {
  return RATES.some((name) => stress?.[name]);
}

/** The findings about faults that a run under these conditions can have. */
export function faultFindingsUnder(stress: Stress | undefined): string[] {
  return Object.entries(FAULT_FINDINGS).flatMap(([code, rates]) => (rates.some((name) => stress?.[name]) ? code : []));
}

/** Such as ["tool_error_rate=0.2", "persona=pushy"]. */
export function stressParts(stress: Stress | null | undefined): string[] {
  return Object.entries(stress ?? {}).flatMap(([name, value]) =>
    name === "seed" || name === "fault_revision" ? [] : `${name}=${value}`,
  );
}
