import { z } from "zod";
import { Count, OpenObject, Ordinal } from "./fields.ts";
import { Verdict } from "./outcome.ts";
import { VERSIONS } from "./versions.ts";

export const Finding = z
  .object({
    code: z.string(),
    owner: z.enum(["agent", "user", "task", "infrastructure"]),
    action_sequence: Ordinal.nullable(),
    message: z.string(),
    basis: z.enum(["proved", "rule", "model"]).describe("By search or replay, by a heuristic, or a model's opinion."),
    details: z.looseObject({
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

export const Diagnosis = z
  .object({
    schema_version: z.literal(VERSIONS.diagnosis),
    engine_version: z.string(),
    verdict: Verdict,
    summary: z.string(),
    cause: z.union([Finding, z.null()]).describe("The finding that best explains a failure."),
    first_damage: z.union([Finding, z.null()]).describe("The first action after which the goal was out of reach."),
    findings: z.array(Finding),
    actions: z.array(LabelledAction).optional().describe("For a scenario that has a solver."),
    distance_to_win: z
      .array(Count.nullable())
      .optional()
      .describe("The fewest actions that win, after 0, 1, 2, ... actions. Null when nothing does."),
  })
  .meta({ id: "Diagnosis" });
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
