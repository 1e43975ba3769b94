import { z } from "zod";
import { Count, Label, Ordinal, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Provenance } from "./run.ts";

const Share = z.number().min(0).max(1);

/** The code of the finding that a bisection gives. */
export const CHANCE_DROPPED = "chance_dropped";

export const BisectionRequest = z.strictObject({
  fork_ids: z.array(Label).min(1).max(LIMITS.forks).describe("Ended forks of this run, all played by one agent."),
});
export type BisectionRequest = z.infer<typeof BisectionRequest>;

export const Bisection = z
  .object({
    result: z.string().describe("found, unclear, or cannot_win if the agent won from nowhere. More may be added."),
    action_sequence: Ordinal.nullable().describe("The action after which this agent stops winning. Null unless found."),
    last_action_sequence: Ordinal.optional().describe(
      "If found: the last action before the agent's next turn. Forks cannot tell the actions up to there apart.",
    ),
    stopped: z.literal(true).optional().describe("The drop is in stopping after that action, not in the action."),
    source_index: Count.optional().describe("In an imported run, the position of that action's message in the file."),
    counts: z
      .boolean()
      .optional()
      .describe("Whether the diagnosis weighs it. The forks of a built-in script do not count."),
    confidence: Share.describe(
      "The chance that the likeliest action is that one. It is an estimate, and never a proof.",
    ),
    message: z.string(),
    points: z.array(
      z.object({
        action_sequence: Ordinal.describe("The forks began just before this action."),
        wins: Count,
        trials: Count,
        low: Share.describe("Of the 95% interval for the chance of a win from here."),
        high: Share,
      }),
    ),
    agent_metadata: Provenance.shape.agent_metadata,
    created_at: Timestamp,
  })
  .meta({ id: "Bisection", description: "Where a run was lost, as the agent's own forks show." });
export type Bisection = z.infer<typeof Bisection>;
