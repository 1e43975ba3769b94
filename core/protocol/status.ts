import { z } from "zod";
import { Count, Timestamp } from "./fields.ts";

const Quota = z.object({ used: Count, limit: Count });
export type Quota = z.infer<typeof Quota>;

export const SweepName = z.enum(["repair", "retention"]);
export type SweepName = z.infer<typeof SweepName>;

export const Sweep = z.object({
  name: SweepName,
  finished_at: Timestamp,
  ok: z.boolean().describe("False when a part of it failed. The log says which."),
  counts: z.record(z.string(), Count),
});
export type Sweep = z.infer<typeof Sweep>;

export const Status = z
  .object({
    release: z.string(),
    account: z.object({ active_runs: Quota, stored_bytes: Quota, model_tokens: Quota }),
    lab: z
      .object({
        active_runs: Count,
        hand_overs_waiting: Count.describe("Ended runs that the last repair could not get into the database."),
        database_bytes: Quota,
        sweeps: z.array(Sweep),
      })
      .nullable()
      .describe("For the operator's account alone."),
    problems: z.array(z.string()).describe("What is wrong, and what to do about it."),
  })
  .meta({ id: "Status" });
export type Status = z.infer<typeof Status>;
