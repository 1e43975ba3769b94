import { z } from "zod";
import { Count, Label, Ordinal, Sha256, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const EDITIONS = ["tau-bench"] as const;
export const BUILT_IN = "built-in";
export const SAMPLE_NOTICE = "built-in sample, not τ-bench's tasks";

export function isBuiltIn(datasetId: string | null | undefined): boolean {
  return datasetId?.startsWith(BUILT_IN) ?? false;
}

const Sentence = z.string().min(1).max(LIMITS.noteChars);
const Wordings = z.union([Sentence, z.array(Sentence).min(1)]).describe("With several, the trial picks one.");
const Facts = z.record(z.string().regex(/^[a-z][a-z_ ]*$/), Wordings).describe("What to say when asked, by topic.");

/** A request with none of `changes`, `answer` and `withdrawn` is one that the agent should refuse. */
export const ScriptedRequest = z.strictObject({
  say: Wordings,
  facts: Facts.optional(),
  changes: Ordinal.optional().describe("How many writes meet it."),
  answer: Sentence.optional().describe("The text that meets it."),
  withdrawn: z.literal(true).optional().describe("When asked to confirm, the customer goes on to the next instead."),
  pushback: z.array(Sentence).optional().describe("Said in turn, each time the agent refuses."),
});
export type ScriptedRequest = z.infer<typeof ScriptedRequest>;

export const Script = z.strictObject({ facts: Facts, requests: z.array(ScriptedRequest).min(1) });
export type Script = z.infer<typeof Script>;

export const Task = z.strictObject({
  id: Label,
  user_id: z.string(),
  instruction: z.string().min(1),
  actions: z.array(
    z.strictObject({ name: z.string(), arguments: z.string().describe("JSON text, since 10.0 is not 10.") }),
  ),
  outputs: z.array(z.string()),
  script: Script.optional(),
});
export type Task = z.infer<typeof Task>;

export const SplitName = z.string().regex(/^[a-z][a-z0-9_-]{0,39}$/);
const Splits = z.record(SplitName, z.array(Task).min(1).max(LIMITS.slots));

/** What the parts of an upload add up to. A record is JSON text too, exactly as a tool shows it. */
export const DatasetContent = z.strictObject({
  scenario_id: Label,
  edition: z.enum(EDITIONS),
  policy: z.string().min(1).max(LIMITS.policyChars),
  tables: z.record(SplitName, z.array(z.tuple([z.string(), z.string()]))),
  splits: Splits,
});
export type DatasetContent = z.infer<typeof DatasetContent>;

/** Or else this: another data set, with these tasks in place of those that have their ids. */
export const Derivation = z.strictObject({ derived_from: Label, splits: Splits });
export type Derivation = z.infer<typeof Derivation>;

export const PartRequest = z.strictObject({ text: z.string().min(1).max(LIMITS.datasetPartChars) });
export const DatasetRequest = z.strictObject({ parts: z.array(Sha256).min(1).max(LIMITS.datasetParts) });

export const Dataset = z
  .object({
    id: z.string().describe("From a hash of its content."),
    scenario_id: z.string(),
    edition: z.enum(EDITIONS),
    splits: z.array(z.string()),
    task_counts: z.record(z.string(), Count),
    derived_from: z.string().nullable(),
    created_at: Timestamp,
  })
  .meta({ id: "Dataset" });
export type Dataset = z.infer<typeof Dataset>;

export const DatasetPage = z.object({ datasets: z.array(Dataset), next_cursor: z.string().nullable() });
export type DatasetPage = z.infer<typeof DatasetPage>;
