import { z } from "zod";
import { Owner } from "./cause.ts";
import { Ordinal } from "./fields.ts";

export const Fix = z
  .object({
    title: z.string().describe("What goes wrong, in plain words."),
    owner: Owner,
    run_ids: z.array(z.string()),
    task_ids: z.array(z.string()),
    max_gain: z
      .number()
      .describe("The most that pass^1 could rise by. Only the agent's runs that have no other fault count."),
    policy: z.string().nullable().describe("The policy's sentence, if a rule of it was broken."),
    examples: z.array(
      z.object({
        run_id: z.string(),
        action_sequence: Ordinal.nullable(),
        message: z.string().describe("The run's cause, in one sentence."),
        quote: z
          .string()
          .nullable()
          .describe(
            "What was said or sent in that action, exactly but for a cut at its end. Null if the action is a guess.",
          ),
      }),
    ),
  })
  .meta({ id: "Fix", description: "The failures that one change might mend." });
export type Fix = z.infer<typeof Fix>;

/** What a run's row keeps of its diagnosis, so that a report can group failures without opening their traces. */
export type FixSummary = Pick<Fix, "title" | "policy"> &
  Pick<Fix["examples"][number], "message" | "quote"> & { has_other_fault: boolean };
