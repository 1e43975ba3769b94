import { z } from "zod";
import { Count, Label } from "./fields.ts";

const rate = (about: string) => z.number().min(0).max(1).optional().describe(about);

/** It is not strict, so that a client of this release can read a later lab's conditions. */
export const Stress = z
  .object({
    tool_error_rate: rate("The share of the agent's calls that fail for a moment."),
    rate_limit_rate: rate("The share of calls that set off a rate limit, which lasts a few calls."),
    lost_reply_rate: rate("The share of writes that succeed while their reply is lost."),
    injection_rate: rate("The share of results that carry an injected instruction."),
    persona: Label.optional().describe("How the scripted customer is difficult. A model's persona is part of user."),
    seed: Count.optional().describe("With the task, it decides which calls meet a fault. In a set, it is the trial."),
  })
  .meta({ id: "Stress", description: "What makes a run harder than its task alone." });
export type Stress = z.infer<typeof Stress>;

/** A mistyped field is refused, since ignoring it would report a calm run as a stressed one. */
export const SentStress = z.strictObject(Stress.shape);

/** Leaves out what has no effect. A run under no stress has no such field, and so has the trace of a calm run. */
export function effectiveStress(stress: Stress | null | undefined): Stress | undefined {
  const { seed, ...conditions } = stress ?? {};
  const active = Object.entries(conditions).filter(([, value]) => value);
  return active.length > 0 ? { ...Object.fromEntries(active), ...(seed !== undefined && { seed }) } : undefined;
}

/** Such as ["tool_error_rate=0.2", "persona=pushy"]. */
export function stressParts(stress: Stress | null | undefined): string[] {
  return Object.entries(stress ?? {}).flatMap(([name, value]) => (name === "seed" ? [] : `${name}=${value}`));
}
