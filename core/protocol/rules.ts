import { z } from "zod";
import { CauseCode } from "./cause.ts";
import { Label, Ordinal } from "./fields.ts";
import { utf8Length } from "./json.ts";
import { LIMITS } from "./limits.ts";

const RuleFields = z.object({
  code: CauseCode,
  policy: z.string().min(1).max(LIMITS.quoteChars).describe("The sentence that a finding quotes."),
  tools: z.array(Label).min(1).optional().describe("The tools whose calls it judges. All by default."),
  forbid: z.string().min(1).optional().describe("CEL that is true of a call that breaks the rule."),
  judge: z.literal(true).optional().describe("The lab's judge decides, in place of forbid."),
  line: Ordinal.optional().describe("Where the rule stands in its file, for messages."),
});

/** A rule as a reply holds it. */
export const Rule = RuleFields.meta({ id: "Rule", description: "A sentence of a policy that can be checked." });
export type Rule = z.infer<typeof Rule>;

/** Rules as a request sends them. Each run's provenance holds a copy, which is why they must be small. */
export const SentRules = z
  .array(
    z
      .strictObject(RuleFields.shape)
      .refine(
        ({ forbid, judge }) => (forbid === undefined) !== (judge === undefined),
        "expected either forbid or judge",
      ),
  )
  .max(LIMITS.rules)
  .refine(
    (rules) => utf8Length(JSON.stringify(rules)) <= LIMITS.rulesBytes,
    `expected at most ${LIMITS.rulesBytes / 1024} KiB of rules`,
  );

/** A judge's word on one rule, once the lab has checked its quote. */
export const RuleVerdict = z.object({
  code: z.string(),
  status: z.enum(["passed", "failed", "not_checked"]),
  action_sequence: Ordinal.nullable().describe("The agent's action that broke the rule."),
  quote: z.string().nullable().describe("An exact part of that action."),
  reason: z.string(),
});
export type RuleVerdict = z.infer<typeof RuleVerdict>;
