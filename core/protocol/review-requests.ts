import { z } from "zod";
import { CauseCode, Owner } from "./cause.ts";
import { MAX_CANDIDATES, Quote } from "./diagnosis.ts";
import { Count, Name, NoteText, Ordinal } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const SentCandidate = z.strictObject({
  code: CauseCode,
  owner: Owner,
  action_sequence: Ordinal.nullable(),
  message: NoteText.min(1),
  confidence: z.number().min(0).max(1).optional().describe("Without one, it cannot become the cause."),
  evidence: z
    .array(
      z.strictObject({
        source: Quote.shape.source,
        action_sequence: Ordinal.nullish(),
        quote: z.string().max(LIMITS.quoteChars),
      }),
    )
    .max(LIMITS.quotes),
});
export type SentCandidate = z.infer<typeof SentCandidate>;

export const ReadingRequest = z
  .strictObject({
    model: Name,
    candidates: z.array(SentCandidate).max(MAX_CANDIDATES),
    usage: z
      .strictObject({ input_tokens: Count.nullish(), output_tokens: Count.nullish(), cost_microusd: Count.nullish() })
      .nullish(),
  })
  .meta({ id: "ReadingRequest" });
export type ReadingRequest = z.infer<typeof ReadingRequest>;

export const LabelRequest = z
  .strictObject({
    action_sequence: Ordinal.nullish().describe("The decisive action. Leave it out if no action is to blame."),
    owner: Owner.nullish().describe("Required, unless confirm is given."),
    code: CauseCode.nullish().describe("By default, that of the candidate with this action and owner, or else other."),
    note: NoteText.nullish(),
    confirm: z.boolean().nullish().describe("Agree with the present cause. It goes with a note, and nothing else."),
  })
  .meta({ id: "LabelRequest" });
export type LabelRequest = z.infer<typeof LabelRequest>;
