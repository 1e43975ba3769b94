import { z } from "zod";
import { Label, Ordinal, TaskId, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { CONDITION_FIELDS, MaxActions, Provenance, ScenarioIdentity, SentMetadata, Settings } from "./run.ts";
import { User } from "./user.ts";

export const TrialSetRequest = z
  .strictObject({
    label: Label,
    scenario_id: Label,
    trials: Ordinal.max(LIMITS.trials),
    agent_metadata: SentMetadata.nullish(),
    settings: Settings.nullish(),
    task_ids: z.array(TaskId).min(1).max(LIMITS.slots).nullish().describe("All of the scenario's tasks by default."),
    max_actions: MaxActions.nullish(),
    origin: z.enum(["live", "import"]).nullish(),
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
    max_actions: Ordinal,
    dataset: z.string().nullable(),
    split: z.string().nullable(),
    user: z.union([User, z.null()]),
    agent_metadata: Provenance.shape.agent_metadata,
    settings: Provenance.shape.settings,
    origin: z.enum(["live", "import"]),
    created_at: Timestamp,
    expires_at: Timestamp,
  })
  .meta({ id: "TrialSet" });
export type TrialSet = z.infer<typeof TrialSet>;

export const TrialSetPage = z.object({ trial_sets: z.array(TrialSet), next_cursor: z.string().nullable() });
export type TrialSetPage = z.infer<typeof TrialSetPage>;

/** A review note with this label marks its run's task as faulty. */
export const FAULTY_TASK_LABEL = "task_faulty";
