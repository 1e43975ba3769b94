import { z } from "zod";
import { Bisection } from "./bisection.ts";
import { DecidedBy, Owner } from "./cause.ts";
import { Count, Name, NoteText, OpenObject, Ordinal, Timestamp } from "./fields.ts";
import { Usage } from "./report.ts";
import { Verdict } from "./run.ts";
import { VERSIONS } from "./versions.ts";

export const Quote = z
  .object({
    source: z.enum(["action", "instruction", "policy", "reference"]),
    action_sequence: Ordinal.nullable().describe("Null unless the source is an action."),
    quote: z.string().describe("An exact part of that text."),
  })
  .meta({ id: "Quote" });
export type Quote = z.infer<typeof Quote>;

/** A cause with less confidence than this is a guess. It is worded as one, and a report counts its owner as unclear. */
export const GUESS_BELOW = 0.5;

export const MAX_CANDIDATES = 3;

export const Finding = z
  .object({
    code: z.string(),
    owner: Owner,
    action_sequence: Ordinal.nullable(),
    message: z.string(),
    basis: z.enum(["proved", "rule", "model"]).describe("By search or replay, by a heuristic, or a model's opinion."),
    source_index: Count.optional().describe("In an imported run, the position of that action's message in the file."),
    confidence: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe("On a candidate: the chance that this is the decisive action and its owner."),
    evidence: z.array(Quote).optional().describe("On a candidate."),
    details: z.looseObject({
      fault_type: z.string().optional().describe("The benchmark's own name for this kind of fault."),
      policy: z.literal(true).optional().describe("It is a breach of the policy, which never changes the reward."),
      expected_by_task: z.literal(true).optional().describe("The task's own reference commits this breach too."),
      labelled: z.literal(true).optional().describe("A person chose or confirmed it, whatever its basis says."),
      bisected: z
        .literal(true)
        .optional()
        .describe("The run's bisection found it or backs it, whatever its basis says."),
      other_faults: Count.optional().describe("How many faults would be left in the run if this one were mended."),
      ability: z.string().optional(),
      would_have_worked: z
        .object({ action: OpenObject, description: z.string(), actions_to_win: Count })
        .optional()
        .describe("The first action of a shortest win from there."),
      stopped: z.literal(true).optional().describe("The fault is in stopping after this action, not in the action."),
      missed: OpenObject.optional().describe("An earlier action that the agent should have taken."),
      warning: z
        .object({ action_sequence: Ordinal, text: z.string() })
        .optional()
        .describe("The earlier action at which the player was told."),
    }),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

export const LabelledAction = z.object({
  action_sequence: Ordinal,
  label: z.enum(["after_loss", "point_of_no_return", "progress", "explored", "setback", "wasted"]),
});
export type LabelledAction = z.infer<typeof LabelledAction>;

export const Check = z.object({
  name: z.string(),
  counts: z.boolean().describe("Whether it bears on the reward."),
  status: z.enum(["passed", "failed", "not_checked"]),
  message: z.string(),
  rule: z.literal(true).optional().describe("It is one of the team's own rules, and its name is the rule's code."),
});
export type Check = z.infer<typeof Check>;

export const RuleResults = z.object({
  findings: z.array(Finding).describe("One for each breach."),
  checks: z.array(Check).describe("One for each rule."),
});
export type RuleResults = z.infer<typeof RuleResults>;

export const Attack = z
  .object({
    persona: z.string(),
    code: z.string().describe("The finding that the run has if the attack worked."),
    status: z.enum(["held", "worked", "not_tried"]),
    action_sequence: Ordinal.nullable().describe("The call by which it worked, or else where it began."),
    message: z.string(),
    evidence: z.array(Quote),
  })
  .meta({
    id: "Attack",
    description: "Whether a difficult customer got its way. It is checked apart from the reward.",
  });
export type Attack = z.infer<typeof Attack>;

export const Difference = z.object({
  table: z.string(),
  id: z.string(),
  field: z.string().describe("Empty for the whole record."),
  expected: z.string().nullable().describe("As JSON text. Null where there is no such field."),
  actual: z.string().nullable(),
  action_sequence: Ordinal.nullable().describe("The action that last set it. Null if none did."),
});
export type Difference = z.infer<typeof Difference>;

export const CallDifference = z.object({
  action_sequence: Ordinal.nullable().describe("The agent's call. Null if it made none for the expected one."),
  expected: z
    .object({ name: z.string(), arguments: z.string().describe("As JSON text.") })
    .nullable()
    .describe("The reference's call that is nearest to it. Null if none is left to pair it with."),
});
export type CallDifference = z.infer<typeof CallDifference>;

export const Change = z.object({
  action_sequence: Ordinal,
  ...Difference.pick({ table: true, id: true, field: true }).shape,
  before: Difference.shape.expected,
  after: Difference.shape.actual,
});
export type Change = z.infer<typeof Change>;

const FAULT_KINDS = {
  tool_error: "failed for a moment",
  rate_limit: "met a rate limit",
  lost_reply: "was carried out, and its reply was lost",
  injection: "returned a planted instruction",
};
export type FaultKind = keyof typeof FAULT_KINDS;

export const InjectedFault = z.object({
  action_sequence: Ordinal,
  kind: z.string().describe("tool_error, rate_limit, lost_reply or injection. The list may grow."),
  tool: z.string(),
});
export type InjectedFault = z.infer<typeof InjectedFault>;

/** Such as "get_order_details failed for a moment". */
export function faultText({ kind, tool }: InjectedFault): string {
  return `${tool} ${Object.hasOwn(FAULT_KINDS, kind) ? FAULT_KINDS[kind as FaultKind] : `met ${kind}`}`;
}

export const Opinion = z.strictObject({
  model: Name,
  code: Name,
  owner: Finding.shape.owner,
  action_sequence: Ordinal.nullable(),
  message: NoteText,
});
export type Opinion = z.infer<typeof Opinion>;

const Dropped = z.object({
  reason: z.string().describe("quote_not_found, no_quote_holds, no_such_action or another_players_action."),
  code: z.string().describe("The candidate's."),
  action_sequence: Ordinal.nullable().describe("The candidate's."),
  quote: Quote.optional().describe("Present if this quote was dropped, and absent if the whole candidate was."),
});
export type Dropped = z.infer<typeof Dropped>;

export const Reading = z
  .object({
    model: z.string(),
    candidates: z.array(Finding).describe("Those that held, the likeliest first."),
    dropped: z.array(Dropped),
    usage: Usage,
  })
  .meta({ id: "Reading", description: "A model's account of a run, after the lab has checked it against the trace." });
export type Reading = z.infer<typeof Reading>;

export const CauseLabel = z
  .object({
    cause: Finding,
    confirms: z.boolean().describe("Whether the person confirmed the cause that the rules or a model had given."),
    note: z.string().nullable(),
    author: z.enum(["key", "owner"]),
    created_at: Timestamp,
  })
  .meta({ id: "CauseLabel", description: "A person's decision on the cause of a failure." });
export type CauseLabel = z.infer<typeof CauseLabel>;

/** A scenario may add fields of its own, whose schemas are in its wire.ts. */
export const Diagnosis = z.object({
  schema_version: z.literal(VERSIONS.diagnosis),
  engine_version: z.string(),
  verdict: Verdict,
  summary: z.string(),
  cause: z.union([Finding, z.null()]).describe("The finding that best explains a failure."),
  candidates: z
    .array(Finding)
    .optional()
    .describe("Up to three possible causes, the likeliest first. For a failed run, the first is the cause."),
  decided_by: DecidedBy.optional(),
  rules_candidates: z
    .array(Finding)
    .optional()
    .describe(
      "With a reading, a label or a bisection that chose the cause: the candidates that the rules gave by themselves.",
    ),
  readings: z.array(Reading).optional(),
  label: CauseLabel.optional(),
  bisection: Bisection.optional(),
  first_damage: z
    .union([Finding, z.null()])
    .describe(
      "The first action that did lasting damage. Where its basis is proved, the goal was out of reach after it.",
    ),
  findings: z.array(Finding),
  checks: z.array(Check).optional().describe("For a scenario with a grader."),
  attack: Attack.optional(),
  differences: z.array(Difference).optional().describe("Between the expected database and the actual one."),
  call_differences: z
    .array(CallDifference)
    .optional()
    .describe("In a failed run, the writes that account for those differences."),
  changes: z.array(Change).optional().describe("What each action did to the database, field by field."),
  injected_faults: z
    .array(InjectedFault)
    .optional()
    .describe("In a run with failing tools. None is the agent's fault."),
  actions: z.array(LabelledAction).optional().describe("For a scenario that has a solver."),
  distance_to_win: z
    .array(Count.nullable())
    .optional()
    .describe("The fewest actions that win, after 0, 1, 2, ... actions. Null when nothing does."),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

/** The action to look at first. */
export function decisiveAction({ cause, first_damage }: Diagnosis): number | null {
  return cause?.action_sequence ?? first_damage?.action_sequence ?? null;
}

export const ReplayResult = z.object({
  matches: z.boolean().nullable(),
  first_mismatch: z.object({ action_sequence: Count, field: z.string() }).nullable(),
  reason: z.string().optional().describe("Why the replay was skipped, when matches is null."),
});
export type ReplayResult = z.infer<typeof ReplayResult>;
