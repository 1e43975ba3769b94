import { z } from "zod";
import { Finding } from "./diagnosis.ts";
import { Count, Ordinal, TaskId } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { AbortRequest, Outcome, Settings } from "./run.ts";
import { ToolResult } from "./tool-calls.ts";
import { StoredAnnotation } from "./trace.ts";

export const FinishedAction = z.strictObject({
  request_json: z.string().describe("The JSON text that the action route would be sent."),
  actor: z.enum(["agent", "user"]).optional().describe("By default the request's own actor, or else the agent."),
  recorded_output: z.string().optional().describe("What the player got back. It is stored if the replay's differs."),
  tool_result: ToolResult.optional().describe(
    "For a call to a team's own tool, or in a log, which the lab cannot run.",
  ),
});
export type FinishedAction = z.infer<typeof FinishedAction>;

export const FinishedRun = z
  .strictObject({
    task_id: TaskId,
    trial: Count,
    stress_seed: Count.optional().describe(
      "In a set with stress, the seed that this run was played with. By default, its trial.",
    ),
    actions: z.array(FinishedAction).max(LIMITS.actions),
    annotations: z.array(StoredAnnotation).max(LIMITS.annotations).optional(),
    ending: AbortRequest.optional().describe("How the run is aborted if it is still active after its last action."),
    settings: Settings.optional().describe(
      "The lab reads recorded_reward, recorded_verdict, recorded_seconds and recorded_doubt. None of them changes the grade.",
    ),
  })
  .meta({ id: "FinishedRun" });
export type FinishedRun = z.infer<typeof FinishedRun>;

export const ImportRequest = z.strictObject({ runs: z.array(FinishedRun).min(1).max(LIMITS.importRuns) });

export const OutputDifference = z.object({
  action_sequence: Ordinal,
  kind: z
    .string()
    .describe("refusal_wording, layout (the fields that both have agree), values, or status (only one is a refusal)."),
  recorded: z.string().describe("An excerpt from around the first difference."),
  replayed: z.string(),
});
export type OutputDifference = z.infer<typeof OutputDifference>;

export const ImportedRun = z
  .object({
    run_id: z.string(),
    outcome: Outcome,
    actions_played: Count.describe("Fewer than were sent, if the run ended first."),
    differences: z.array(OutputDifference),
    findings: z.array(Finding).describe("Why the replay and the record disagree, if they do."),
  })
  .meta({ id: "ImportedRun" });
export type ImportedRun = z.infer<typeof ImportedRun>;
