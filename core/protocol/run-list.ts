import { z } from "zod";
import { DecidedBy, ReportedOwner } from "./cause.ts";
import { Count, Label, Ordinal, PageQuery, TaskId } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Run, RunStatus, Verdict } from "./run.ts";
import { counted } from "./wording.ts";

const Instant = z.iso.datetime({ offset: true });

export const RunQuery = PageQuery.extend({
  scenario_id: Label.optional(),
  status: RunStatus.optional(),
  verdict: Verdict.optional(),
  trial_set_id: Label.optional(),
  fork_of: Label.optional().describe("The id of the run that they were forked from."),
  participant_code: Label.optional(),
  config_label: Label.optional(),
  task_id: TaskId.optional(),
  dataset: Label.optional().describe("A data set's id."),
  owner: ReportedOwner.optional().describe("Whose fault a failed run was."),
  cause: Label.optional().describe("The code of the diagnosis's cause."),
  finding: Label.optional().describe("The code of any finding, such as a breach of the policy."),
  tool: Label.optional().describe("A tool that the agent called."),
  text: Label.optional().describe("Words in the conversation, in any case. It needs trial_set_id."),
  started_from: Instant.optional(),
  started_before: Instant.optional(),
});
export type RunQuery = z.infer<typeof RunQuery>;

const ListedCause = z.object({
  code: z.string(),
  action_sequence: Ordinal.nullable(),
  owner: ReportedOwner.optional().describe("Of a failed run."),
  decided_by: DecidedBy.optional(),
});

export const RunPage = z.object({
  runs: z.array(Run),
  causes: z.record(z.string(), ListedCause).describe("By run id, for those that have ended with a cause."),
  summaries: z.record(z.string(), z.string()).optional().describe("By run id, the diagnosis in one line."),
  not_indexed: Count.optional().describe(
    "With finding, tool or text: how many runs of an earlier release cannot be found by those yet.",
  ),
  next_cursor: z.string().nullable(),
});
export type RunPage = z.infer<typeof RunPage>;

/** A run together with what its page says of it. */
export type ListedRun = Run & { cause: z.infer<typeof ListedCause> | null; summary: string | null };

export function listedRuns({ runs, causes, summaries }: RunPage): ListedRun[] {
  return runs.map((run) => ({ ...run, cause: causes[run.id] ?? null, summary: summaries?.[run.id] ?? null }));
}

export function notIndexedText({ not_indexed }: RunPage): string | null {
  return not_indexed
    ? `This may miss ${counted(not_indexed, "run")} that an earlier release stored, and that the lab has not indexed yet.`
    : null;
}

const Choices = z
  .array(
    z.object({
      value: z.string(),
      title: z.string().describe("The value in plain words."),
      count: Count.optional().describe("Within a trial set, how many runs have it."),
    }),
  )
  .meta({ id: "FilterChoices", description: `At most ${LIMITS.filterChoices}.` });

export const RunFilters = z.object({
  task_id: Choices,
  dataset: Choices,
  owner: Choices,
  cause: Choices,
  finding: Choices,
  tool: Choices,
});
export type RunFilters = z.infer<typeof RunFilters>;
export type FilterName = keyof RunFilters;

export const RunFiltersQuery = z.strictObject({ trial_set_id: Label.optional() });
export type RunFiltersQuery = z.infer<typeof RunFiltersQuery>;
