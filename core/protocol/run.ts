import { z } from "zod";
import { Failure } from "./failure.ts";
import { Count, Label, NoteText, OpenObject, Ordinal, Sha256, ShortText, TaskId, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { RecordedVerdict } from "./recorded-verdict.ts";
import { Rule, SentRules } from "./rules.ts";
import { SentStress, Stress } from "./stress.ts";
import { DomainIdentity } from "./tool-calls.ts";
import { User } from "./user.ts";
import { VERSIONS } from "./versions.ts";

export const RunStatus = z.enum(["active", "completed", "failed", "aborted"]);
export type RunStatus = z.infer<typeof RunStatus>;

export const Verdict = z.enum(["passed", "failed", "unscored"]);
export type Verdict = z.infer<typeof Verdict>;

export const EpisodeKind = z.enum(["initial", "rerun"]);

export const Outcome = z
  .object({
    schema_version: z.literal(VERSIONS.outcome),
    status: RunStatus,
    reason: z.string().nullable(),
    passed: z.boolean().nullable().describe("Null while the run is active, and when it is unscored."),
    failure: Failure.optional().describe("Present when the status is failed."),
    detail: z.string().optional().describe("What the caller said when it aborted."),
  })
  .meta({ id: "Outcome" });
export type Outcome = z.infer<typeof Outcome>;

export const ScenarioIdentity = z
  .object({ id: z.string(), schema_version: z.literal(VERSIONS.scenario), revision: z.string(), build: Sha256 })
  .meta({ id: "ScenarioIdentity" });
export type ScenarioIdentity = z.infer<typeof ScenarioIdentity>;

export const ScenarioListing = z
  .object({ ...ScenarioIdentity.shape, protocol_version: z.literal(VERSIONS.protocol) })
  .meta({ id: "ScenarioListing" });
export type ScenarioListing = z.infer<typeof ScenarioListing>;

export const AgentMetadata = z
  .strictObject({
    agent_name: ShortText,
    provider: ShortText,
    model: ShortText,
    model_version: ShortText,
    client_name: ShortText,
    client_version: ShortText,
    config_label: ShortText,
    tools: z.array(ShortText).max(LIMITS.tools),
  })
  .partial();
export type AgentMetadata = z.infer<typeof AgentMetadata>;

const SentText = z.union([ShortText, z.number(), z.null()], "Expected text, a number or null");

/** The first Python client sends whatever values it is given, so a request may hold more than a run stores. */
export const SentMetadata = z
  .strictObject({
    agent_name: SentText,
    provider: SentText,
    model: SentText,
    model_version: SentText,
    client_name: SentText,
    client_version: SentText,
    config_label: SentText,
    tools: z.array(SentText).max(LIMITS.tools).nullable(),
  } satisfies Record<keyof AgentMetadata, z.ZodType>)
  .partial()
  .meta({ id: "AgentMetadata", description: "A number is stored as text, and a null is left out." });

export function storedMetadata(sent: z.infer<typeof SentMetadata> | null | undefined): AgentMetadata {
  return Object.fromEntries(
    Object.entries(sent ?? {})
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [
        name,
        Array.isArray(value) ? value.filter((item) => item !== null).map(String) : String(value),
      ]),
  );
}

// Settings are checked as entries, because z.record skips a key named __proto__.
const SettingEntries = z.array(z.tuple([Label, ShortText])).max(LIMITS.settings);
export const Settings = z
  .unknown()
  .refine(
    (value) => OpenObject.safeParse(value).success && SettingEntries.safeParse(Object.entries(Object(value))).success,
    {
      error: `expected a map of up to ${LIMITS.settings} strings, with names and values of up to ${LIMITS.labelChars} characters`,
    },
  )
  .meta({
    type: "object",
    maxProperties: LIMITS.settings,
    propertyNames: { minLength: 1, maxLength: LIMITS.labelChars },
    additionalProperties: { type: "string", maxLength: LIMITS.labelChars },
  }) as z.ZodType<Record<string, string>>;

export const MaxActions = Ordinal.max(LIMITS.actions);

const ForkPoint = z.strictObject({ run_id: Label, action_sequence: Ordinal });
export type ForkPoint = z.infer<typeof ForkPoint>;

export const DeterministicInputs = z.object({
  task_id: z.string(),
  max_actions: Count,
  dataset: z.string().optional(),
  split: z.string().optional(),
  user: User.optional(),
  rules: z.array(Rule).optional().describe("What the diagnosis checks the run against. They never change the grade."),
  stress: Stress.optional(),
});
export type DeterministicInputs = z.infer<typeof DeterministicInputs>;

/** Builds a run's inputs from its row or its trial set. Fields that the scenario does not use are omitted, not null. */
export function inputsOf(
  task_id: string,
  {
    max_actions,
    dataset,
    split,
    user,
    rules,
    stress,
  }: {
    max_actions: number;
    dataset: string | null;
    split: string | null;
    user: User | null;
    rules?: Rule[] | null;
    stress?: Stress | null;
  },
): DeterministicInputs {
  return {
    task_id,
    max_actions,
    ...(dataset && { dataset }),
    ...(split && { split }),
    ...(user && { user }),
    ...(rules && { rules }),
    ...(stress && { stress }),
  };
}

/** Everything about a run that is fixed when it starts. The trace's first entry repeats it. */
export const Provenance = z.object({
  id: z.string(),
  schema_version: z.literal(VERSIONS.run),
  protocol_version: z.literal(VERSIONS.protocol),
  scenario: ScenarioIdentity,
  environment: z.object({
    release: z.string(),
    source_revision: z.string(),
    user_script: z.string().optional().describe("The revision of the script that plays the user, if one does."),
    judge: z.string().optional().describe("The model that the lab had for a judge, if the task needs one."),
    domain: DomainIdentity.optional(),
  }),
  deterministic_inputs: DeterministicInputs,
  participant_code: z.string().nullable(),
  episode_kind: EpisodeKind,
  agent_metadata: z.object(AgentMetadata.shape),
  settings: z.record(z.string(), z.string()),
  origin: z.enum(["live", "fork", "import"]),
  task_id: z.string(),
  trial_set_id: z.string().nullable(),
  trial: Count.nullable(),
  fork_of: z.object(ForkPoint.shape).nullable(),
  started_at: Timestamp,
  expires_at: Timestamp,
});
export type Provenance = z.infer<typeof Provenance>;

export const Run = Provenance.extend({
  status: RunStatus,
  outcome: Outcome,
  action_count: Count,
  ended_at: Timestamp.nullable(),
  upstream_task_id: z
    .string()
    .optional()
    .describe("Once the run has ended, for a task whose own id gives its answer away."),
  recorded_verdict: RecordedVerdict.optional(),
}).meta({ id: "Run" });
export type Run = z.infer<typeof Run>;

/** How long a run took. An import's own times say only how fast it was replayed, so its source's figure is used. */
export function secondsOf(
  { origin, started_at, ended_at }: Pick<Run, "origin" | "started_at" | "ended_at">,
  recordedSeconds: string | null | undefined,
): number | null {
  if (origin === "import") return /^\d{1,9}(?:\.\d+)?$/.test(recordedSeconds ?? "") ? Number(recordedSeconds) : null;
  return ended_at ? (Date.parse(ended_at) - Date.parse(started_at)) / 1000 : null;
}

export const Observation = z
  .looseObject({ schema_version: z.literal(VERSIONS.observation), run_status: RunStatus, actions_left: Count })
  .meta({ id: "Observation", description: "All that the player can see now. Each scenario adds its own fields." });
export type Observation = z.infer<typeof Observation>;

export const Briefing = z
  .object({
    instructions: z.string(),
    tools: z.array(z.object({ name: z.string(), description: z.string(), parameters: OpenObject })),
  })
  .meta({ id: "Briefing" });
export type Briefing = z.infer<typeof Briefing>;

export const ResetProof = z.object({ shared_mutable_world: z.literal(false), initial_state_digest: Sha256 });
export type ResetProof = z.infer<typeof ResetProof>;

/** The request fields that apply only to a scenario with data sets or a user. */
export const CONDITION_FIELDS = {
  scenario_build: Sha256.nullish().describe("The scenario's latest build by default, or for an import its first."),
  dataset: Label.nullish().describe(
    "A data set's id, or an edition's name for your latest of it. The built-in one by default.",
  ),
  split: Label.nullish().describe("The data set's default split if left out."),
  user: User.nullish().describe("The task's script by default, or else llm."),
  rules: SentRules.nullish().describe("A team's own rules, to check each run against."),
  stress: SentStress.nullish().describe("Failing tools or a difficult customer, in customer service."),
};

export const StartRequest = z
  .strictObject({
    scenario_id: Label.nullish().describe("Required, unless the trial set or the forked run gives it."),
    participant_code: Label.nullish(),
    episode_kind: EpisodeKind.nullish(),
    agent_metadata: SentMetadata.nullish(),
    settings: Settings.nullish(),
    task_id: TaskId.nullish(),
    max_actions: MaxActions.nullish(),
    ...CONDITION_FIELDS,
    trial_set_id: Label.nullish(),
    trial: Count.nullish().describe("From 0."),
    fork_of: ForkPoint.nullish().describe("Start in the state just before this action of an ended run."),
  })
  .meta({ id: "StartRequest" });
export type StartRequest = z.infer<typeof StartRequest>;

export const StartReply = z.object({ run: Run, observation: Observation, reset_proof: ResetProof, briefing: Briefing });
export type StartReply = z.infer<typeof StartReply>;

export const AbortRequest = z.strictObject({
  reason: z
    .enum(["agent_failed", "infrastructure", "aborted_upstream", "output_limit"])
    .nullish()
    .describe(
      "aborted_upstream is for imports. output_limit, which is unscored, is for a model that the caller's own cap cut off.",
    ),
  detail: NoteText.nullish(),
});
export type AbortRequest = z.infer<typeof AbortRequest>;

export const AbortReply = z.object({ run: Run, outcome: Outcome });
export type AbortReply = z.infer<typeof AbortReply>;

/** The `agent_metadata.provider` of the scripted agents that come with the command. */
export const BUILT_IN_PROVIDER = "built-in";
/** The provider of a model on a server that `--base-url` named. */
export const COMPATIBLE = "openai-compatible";
/** The `agent_metadata.client_name` of a handshake, in which no agent plays. */
export const CONCIERGE_CLIENT = "tavernbench-concierge";
