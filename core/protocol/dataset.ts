import { z } from "zod";
import { Count, Label, Ordinal, Sha256, TaskId, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const EDITIONS = ["tau-bench", "tau2-bench"] as const;
export type EditionName = (typeof EDITIONS)[number];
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

export const REWARD_COMPONENTS = ["DB", "ENV_ASSERTION", "ACTION", "COMMUNICATE", "NL_ASSERTION"] as const;
export type RewardComponent = (typeof REWARD_COMPONENTS)[number];

const Call = z.strictObject({ name: z.string(), arguments: z.string().describe("JSON text, since 10.0 is not 10.") });

const EnvironmentCall = Call.extend({ actor: z.enum(["agent", "user"]).describe("Whose side of the world it is on.") });
export type EnvironmentCall = z.infer<typeof EnvironmentCall>;

export const Task = z.strictObject({
  id: TaskId,
  user_id: z.string().describe("Empty where a second-edition task does not show whose it is."),
  instruction: z.string().min(1),
  actions: z.array(Call.extend({ actor: z.literal("user").optional(), compare_args: z.array(z.string()).optional() })),
  outputs: z.array(z.string()),
  script: Script.optional(),

  // The rest are the second edition's.
  reward_basis: z.array(z.enum(REWARD_COMPONENTS)).optional(),
  setup: z.array(EnvironmentCall).optional(),
  assertions: z.array(EnvironmentCall.extend({ expected: z.boolean() })).optional(),
  nl_assertions: z.array(z.string()).optional(),
  user_tools: z
    .array(z.string())
    .optional()
    .describe("Those that a model who plays the user is offered. All by default."),
  max_errors: Ordinal.optional(),
});
export type Task = z.infer<typeof Task>;

export const SplitName = z.string().regex(/^[a-z][a-z0-9_-]{0,39}$/);
const Splits = z.record(SplitName, z.array(Task).min(1).max(LIMITS.slots));

/** What the parts of an upload add up to. A record is JSON text too, exactly as a tool shows it. */
export const DatasetContent = z.strictObject({
  scenario_id: Label,
  edition: z.enum(EDITIONS),
  policy: z.string().min(1).max(LIMITS.policyChars),
  user_guidelines: z
    .string()
    .min(1)
    .max(LIMITS.policyChars)
    .optional()
    .describe("For a simulated user, in place of the lab's own."),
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
