import { z } from "zod";
import { Count, Label, Name, Ordinal, PageQuery, TaskId, Timestamp } from "./fields.ts";
import { AddedInstructions } from "./instructions.ts";
import { LIMITS } from "./limits.ts";
import { Rule } from "./rules.ts";
import { CONDITION_FIELDS, MaxActions, Provenance, ScenarioIdentity, SentMetadata, Settings } from "./run.ts";
import { Stress } from "./stress.ts";
import { User } from "./user.ts";

const Dollars = z.number().min(0);

export const Budget = z
  .object({
    max_cost_microusd: Count.optional().describe("What the agent may cost over the whole set."),
    price: z
      .object({ input: Dollars, output: Dollars })
      .optional()
      .describe("Dollars for a million tokens, in place of the list price."),
  })
  .meta({ id: "Budget", description: "The lab only keeps it. The runner that plays the set enforces it." });
export type Budget = z.infer<typeof Budget>;

/** A mistyped field is refused, since ignoring it would leave the set with no cap. */
const BudgetRequest = z.strictObject(Budget.shape);

/** The label and the budget are no part of a set's configuration, so they alone can be changed. */
export const TrialSetChange = z.strictObject({
  label: Name.optional(),
  budget: BudgetRequest.optional(),
});
export type TrialSetChange = z.infer<typeof TrialSetChange>;

const VariationPlace = z
  .object({
    id: Label.describe("Any name that the sets share, and no other variation has."),
    position: Count.describe("The set at 0 is the one that the others are compared with."),
    size: Ordinal.min(2).max(LIMITS.variationSets),
    name: Label.describe("What sets this one apart, such as persona=pushy."),
  })
  .meta({ id: "VariationPlace", description: "A set's place among some that differ in one or more conditions." });

export const TrialSetRequest = z
  .strictObject({
    label: Label,
    scenario_id: Label,
    trials: Ordinal.max(LIMITS.trials),
    agent_metadata: SentMetadata.nullish(),
    settings: Settings.nullish(),
    task_ids: z.array(TaskId).min(1).max(LIMITS.slots).nullish().describe("All of the scenario's tasks by default."),
    task_trials: z
      .array(Ordinal)
      .max(LIMITS.slots)
      .nullish()
      .describe("For an import whose tasks have uneven numbers of trials: the number for each of task_ids."),
    max_actions: MaxActions.nullish(),
    origin: z.enum(["live", "import"]).nullish(),
    budget: BudgetRequest.nullish(),
    variation: z.strictObject({ ...VariationPlace.shape, id: Name, name: Name }).nullish(),
    instructions: AddedInstructions.nullish().describe(
      "The text that the runner adds to the agent's instructions, for the lab to keep. Its hash goes in the settings.",
    ),
    ...CONDITION_FIELDS,
  })
  .meta({ id: "TrialSetRequest" });
export type TrialSetRequest = z.infer<typeof TrialSetRequest>;

export const TrialSet = z
  .object({
    id: z.string(),
    label: z.string(),
    scenario_id: z.string(),
    scenario: ScenarioIdentity,
    trials: Ordinal,
    task_ids: z.array(z.string()),
    task_trials: z.array(Ordinal).optional().describe("For each of task_ids, if some have fewer trials than others."),
    max_actions: Ordinal,
    dataset: z.string().nullable(),
    split: z.string().nullable(),
    user: z.union([User, z.null()]),
    rules: z.array(Rule).optional(),
    stress: Stress.optional(),
    agent_metadata: Provenance.shape.agent_metadata,
    settings: Provenance.shape.settings,
    origin: z.enum(["live", "import"]),
    budget: Budget.optional(),
    variation: VariationPlace.optional(),
    instructions: z.string().optional().describe("The agent's added instructions, if kept. A list leaves them out."),
    created_at: Timestamp,
    expires_at: Timestamp,
  })
  .meta({ id: "TrialSet" });
export type TrialSet = z.infer<typeof TrialSet>;

/** How many trials a set plans for the task at this position in its `task_ids`. */
export function trialsOf({ trials, task_trials }: Pick<TrialSet, "trials" | "task_trials">, position: number): number {
  return task_trials?.[position] ?? trials;
}

export const TrialSetQuery = PageQuery.extend({
  made_by: z.literal("me").optional().describe("With a login: only the sets that it made itself, and so can play."),
});
export type TrialSetQuery = z.infer<typeof TrialSetQuery>;

export const TrialSetPage = z.object({ trial_sets: z.array(TrialSet), next_cursor: z.string().nullable() });
export type TrialSetPage = z.infer<typeof TrialSetPage>;

/** The settings in which each arm of a retest names the set that it retests, and says which arm it is. */
export const RETEST_SETTING = "retest_of";
export const ARM_SETTING = "retest_arm";

/** A review note with this label marks its run's task as faulty. */
export const FAULTY_TASK_LABEL = "task_faulty";
