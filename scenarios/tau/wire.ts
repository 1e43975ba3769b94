import { z } from "zod";
import { Label, OpenObject, Ordinal, TaskId } from "../../core/protocol/fields.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { DomainIdentity, RecordChanges, TableName, ToolResult, ToolSpec } from "../../core/protocol/tool-calls.ts";

// This file holds the customer-service scenarios' part of the released API. The SDK and the site import nothing else
// from this folder.

export const EDITIONS = ["tau-bench", "tau2-bench"] as const;
export type EditionName = (typeof EDITIONS)[number];

/** The scenario that plays a team's own domain. */
export const OWN_SCENARIO = "custom";

export const SAMPLE_NOTICE = "built-in sample, not τ-bench's tasks";

const Sentence = z.string().min(1).max(LIMITS.noteChars);
const Wordings = z.union([Sentence, z.array(Sentence).min(1)]).describe("With several, the trial picks one.");
const Facts = z
  .record(z.string().regex(/^[a-z][a-z_ ]*$/, "expected words in lower case"), Wordings)
  .describe("What to say when asked, by topic.");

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

const EarlierCall = Call.extend({ output: z.string(), error: z.literal(true).optional() });
export type EarlierCall = z.infer<typeof EarlierCall>;

/** A message from before a run's first action. If it has calls, its text did not reach the other side. */
const EarlierMessage = z.strictObject({
  actor: z.enum(["agent", "user"]),
  content: z.string().optional(),
  calls: z.array(EarlierCall).min(1).optional(),
});
export type EarlierMessage = z.infer<typeof EarlierMessage>;

export const Task = z.strictObject({
  id: TaskId,
  user_id: z.string().describe("Empty where a second-edition task does not show whose it is."),
  instruction: z.string().min(1),
  actions: z.array(
    Call.extend({
      actor: z.literal("user").optional(),
      compare_args: z.array(z.string()).optional(),
      result: ToolResult.optional().describe("In a team's own domain, what the call gave when the runner played it."),
    }),
  ),
  outputs: z.array(z.string()),
  script: Script.optional(),

  // The remaining fields are used only by the second edition.
  reward_basis: z.array(z.enum(REWARD_COMPONENTS)).optional(),
  initial_data: z
    .strictObject({ agent: z.string().optional(), user: z.string().optional() })
    .optional()
    .describe("JSON text that is merged into each side's database, before the setup."),
  initial_changes: RecordChanges.optional().describe("In a team's own domain, in place of initial_data and setup."),
  setup: z.array(EnvironmentCall).optional(),
  history: z.array(EarlierMessage).min(1).optional().describe("The conversation so far, in place of the greeting."),
  assertions: z.array(EnvironmentCall.extend({ expected: z.boolean() })).optional(),
  nl_assertions: z.array(z.string()).optional(),
  user_tools: z
    .array(z.string())
    .optional()
    .describe("Those that a model who plays the user is offered. All by default."),
  max_errors: Ordinal.optional(),
});
export type Task = z.infer<typeof Task>;

export const SplitName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,39}$/, "expected up to 40 lower-case letters, digits, _ and -, starting with a letter");
const Splits = z.record(SplitName, z.array(Task).min(1).max(LIMITS.slots));

/** A whole data set, as assembled from an upload's parts. Each record is JSON text, exactly as a tool shows it. */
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
  domain: z
    .strictObject({ ...DomainIdentity.shape, tools: z.array(ToolSpec).min(1).max(LIMITS.domainTools) })
    .optional()
    .describe("For a team's own domain. The lab gets the tools' schemas, and never their code."),
  tables: z.record(TableName, z.array(z.tuple([z.string(), z.string()]))),
  splits: Splits,
});
export type DatasetContent = z.infer<typeof DatasetContent>;

/** An upload may instead derive from another data set. Its tasks replace the ones there that have the same ids. */
export const Derivation = z.strictObject({ derived_from: Label, splits: Splits });
export type Derivation = z.infer<typeof Derivation>;

export const FaultLeft = z.object({
  code: z.string(),
  description: z.string(),
  fix: z
    .array(z.object({ actor: z.enum(["agent", "user"]), name: z.string(), arguments: OpenObject }))
    .describe("The calls that would have cleared it, and whose they are."),
  handling: z.string().describe("The code of the finding that says why they were not made."),
  action_sequence: Ordinal.nullable(),
});

export type FaultLeft = z.infer<typeof FaultLeft>;

/** Describes a call in a few words, such as "refuel_data (L1002, 2)". */
export function describeFixCall({ name, arguments: given }: Omit<FaultLeft["fix"][number], "actor">): string {
  const shown = Object.entries(given).flatMap(([key, value]) => (key === "customer_id" ? [] : String(value)));
  return shown.length > 0 ? `${name} (${shown.join(", ")})` : name;
}

export function describeFix(fix: FaultLeft["fix"]): string {
  return fix
    .map((step) => `the ${step.actor === "user" ? "customer" : "agent"}'s ${describeFixCall(step)}`)
    .join(", then ");
}

export const PhoneState = z.object({
  status_bar: z.string(),
  speed_test: z.string(),
  can_send_mms: z.boolean(),
  faults: z.array(z.string()).describe("All that is wrong with the phone or the line, whether or not the task minds."),
});

export type PhoneState = z.infer<typeof PhoneState>;

/** The fields that telecom adds to a diagnosis. */
export const TELECOM_PANELS = {
  faults: z.array(FaultLeft).optional().describe("In telecom, those that were still in the way at the end."),
  phone: z.array(PhoneState).optional().describe("In telecom, after 0, 1, 2, ... actions."),
};
