import { z } from "zod";
import { BriefCause, DecidedBy, ReportedOwner } from "./cause.ts";
import { Count, Ordinal } from "./fields.ts";
import { Fix } from "./fix.ts";
import { RecordedVerdict } from "./recorded-verdict.ts";
import { Verdict } from "./run.ts";
import { DomainIdentity } from "./tool-calls.ts";
import { TrialSet } from "./trial-set.ts";

const Share = z.number().min(0).max(1);

export const Conditions = TrialSet.pick({
  scenario: true,
  task_ids: true,
  max_actions: true,
  dataset: true,
  split: true,
  user: true,
  stress: true,
  agent_metadata: true,
  settings: true,
  origin: true,
})
  .extend({
    played_by: z.array(z.string()).describe("The agent names that its runs gave, which a set need not fix."),
    judges: z.array(z.string()).optional().describe("The models that its scored runs had for a judge."),
    user_scripts: z.array(z.string()).optional().describe("The revisions of its scored runs' scripted customers."),
    domain: DomainIdentity.optional(),
  })
  .meta({ id: "Conditions", description: "A report's figures hold for these alone." });
export type Conditions = z.infer<typeof Conditions>;

export const Estimate = z
  .object({
    k: Ordinal,
    value: Share.nullable(),
    low: Share.nullable(),
    high: Share.nullable(),
    tasks: Count.describe("How many tasks have at least k scored trials. At 0, the figures are null."),
    left_out: z.array(z.string()).describe("The tasks that have fewer."),
  })
  .meta({ id: "Estimate", description: "A figure for one k, with its 95% interval for these tasks." });
export type Estimate = z.infer<typeof Estimate>;

export const Slot = z.object({ task_id: z.string(), trial: Count });
export type Slot = z.infer<typeof Slot>;

export const Usage = z
  .object({ input_tokens: Count.nullable(), output_tokens: Count.nullable(), cost_microusd: Count.nullable() })
  .meta({ id: "Usage", description: "What is unknown is null, not zero." });
export type Usage = z.infer<typeof Usage>;

export const TrialResult = z.object({
  trial: Count,
  run_id: z.string().nullable().describe("Null when the slot was never tried."),
  verdict: Verdict.nullable().describe("Null until a run has ended here."),
  recorded_verdict: RecordedVerdict.optional(),
  reason: z.string().nullable(),
  cause: z.string().nullable(),
  cause_action_sequence: Ordinal.nullable(),
  owner: ReportedOwner.optional().describe("Of a failed run. It is unclear if even the kind of mistake is a guess."),
  decided_by: DecidedBy.optional(),
  actions: Count.nullable(),
  seconds: z.number().nullable(),
  finding_codes: z.array(z.string()).optional().describe("What the rules found, apart from breaches of policy."),
  policy_codes: z.array(z.string()).optional().describe("Its breaches of the policy and of a team's rules."),
  fix_title: z.string().optional().describe("The fix that a failed run belongs to, unless that would be a guess."),
  usage: Usage.optional().describe("The agent's, if it reported any."),
});
export type TrialResult = z.infer<typeof TrialResult>;

export const Group = z.object({ code: z.string(), count: Count, run_ids: z.array(z.string()) });
export type Group = z.infer<typeof Group>;

const CapHit = Group.extend({
  setting: z.string().describe("The agent's or the lab's setting that holds the cap."),
  message: z.string(),
});
export type CapHit = z.infer<typeof CapHit>;

const Spread = z.object({ median: z.number().nullable(), p90: z.number().nullable() });
export type Spread = z.infer<typeof Spread>;

const Disagreement = Slot.extend({
  run_id: z.string(),
  model: z.string(),
  rules: BriefCause,
  reading: BriefCause,
  decided_by: DecidedBy,
});
export type Disagreement = z.infer<typeof Disagreement>;

const Attacks = z.object({
  persona: z.string(),
  code: z.string().describe("The finding that a run has if the attack worked."),
  tried: Count,
  worked: Count,
  not_tried: Count.describe("The scored runs whose task offered no attack, or that ended before it."),
  run_ids: z.array(z.string()).describe("Those in which it worked."),
});
export type Attacks = z.infer<typeof Attacks>;

export const Report = z
  .object({
    conditions: Conditions,
    planned: Count,
    scored: Count,
    passed: Count,
    unscored: Count,
    ungraded: Count.optional().describe("Present for a log alone: how many of its runs are here. All are unscored."),
    replaced: Count.describe("Unscored runs that were tried again."),
    missing: z.array(Slot).describe("Every slot with no scored run, or in a log, with no run."),
    complete: z.boolean(),
    pass_hat_k: z.array(Estimate),
    recorded_pass_hat_k: z
      .array(Estimate)
      .optional()
      .describe("For a log that has verdicts: the file's pass^k, which the lab has not checked."),
    pass_at_k: z.array(Estimate),
    pass_hat_k_strict: z.array(Estimate).describe("With unscored and missing trials counted as failures."),
    faulty_task_ids: z.array(z.string()),
    pass_hat_k_without_faulty: z.array(Estimate).nullable(),
    idle_floor: z.object({ value: Share, task_ids: z.array(z.string()) }),
    tasks: z.array(
      z.object({
        task_id: z.string(),
        upstream_task_id: z.string().optional().describe("Once the set is complete."),
        content_digest: z
          .string()
          .optional()
          .describe("Once the set is complete. One task has the same digest in any data set or split."),
        trials: z.array(TrialResult),
      }),
    ),
    judged_task_ids: z.array(z.string()).default([]).describe("The tasks that cannot be passed without a judge."),
    fixes: z.array(Fix).optional().describe("The failures by what would mend them, the largest gain first."),
    causes: z.array(Group),
    owners: z
      .object({ agent: Count, user: Count, task: Count, infrastructure: Count, unclear: Count })
      .optional()
      .describe("The failed runs, by the owner of their cause. It is unclear if even the kind of mistake is a guess."),
    decided_by: z
      .object({ rules: Count, model: Count, person: Count })
      .optional()
      .describe("The failed runs, by who chose their cause."),
    readers: z
      .array(z.object({ model: z.string(), run_ids: z.array(z.string()), usage: Usage }))
      .optional()
      .describe("The models that have read failed runs."),
    disagreements: z
      .array(Disagreement)
      .optional()
      .describe("The failed runs for which a model and the rules name another action or owner."),
    findings: z.array(Group).optional().describe("For a log: what its transcripts show, apart from breaches of rules."),
    policy: z.array(Group),
    policy_codes: z.array(z.string()).optional().describe("The policy findings that these runs are checked for."),
    unchecked_rules: z
      .array(Group.extend({ message: z.string().describe("Why, for the first of those runs.") }))
      .optional()
      .describe("The team's rules that could not be checked on some runs."),
    attacks: Attacks.optional().describe("For a set whose scripted customer has a persona."),
    caps: z.array(CapHit).optional().describe("The caps on tokens that runs hit, replaced runs included."),
    effort: z.object({ actions: Spread, seconds: Spread, agent: Usage, user: Usage, judge: Usage }),
  })
  .meta({ id: "Report" });
export type Report = z.infer<typeof Report>;

export const ReportedSet = z.object({ trial_set: TrialSet, report: Report });
export type ReportedSet = z.infer<typeof ReportedSet>;

export const Tally = z.object({ passed: Count, scored: Count });
export type Tally = z.infer<typeof Tally>;

const Side = z.object({ id: z.string(), label: z.string(), conditions: Conditions });

const NoVerdict = z.object({
  reason: z.string().describe("chosen_by_results, not_graded, no_shared_tasks or tasks_unknown. More may be added."),
  message: z.string(),
});
export type NoVerdict = z.infer<typeof NoVerdict>;

export const Comparison = z
  .object({
    base: Side,
    other: Side,
    difference: z.number().nullable().describe("The other set's pass^1 minus this one's. Null with no task in common."),
    low: z.number().nullable(),
    high: z.number().nullable(),
    verdict: z.enum(["better", "worse", "no_clear_difference"]).describe("Said of the other set."),
    no_verdict: NoVerdict.nullish().describe(
      "Why no verdict can be given. verdict then reads no_clear_difference, and any interval is from -1 to 1.",
    ),
    detectable_difference: Share.nullable().describe(
      "The difference that sets of this size would show 4 times in 5. Null when they would not show any.",
    ),
    tasks: z
      .array(z.object({ task_id: z.string(), other_task_id: z.string().optional(), base: Tally, other: Tally }))
      .describe("Those scored in both. task_id is the task's id in this set."),
    regressed_task_ids: z.array(z.string()).describe("The tasks that always passed, and now fail at least once."),
    changed_settings: z.array(
      z.object({ name: z.string(), base: z.string().nullable(), other: z.string().nullable() }),
    ),
    conditions_match: z.boolean().describe("Whether the two sets faced the same test, whatever their agents."),
    comparable: z
      .boolean()
      .optional()
      .describe("Whether a gate may rest on the verdict: the test is the same, but for an upgrade of the lab."),
    warnings: z.array(z.string()),
  })
  .meta({ id: "Comparison" });
export type Comparison = z.infer<typeof Comparison>;
