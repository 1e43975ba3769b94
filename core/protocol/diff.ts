import { z } from "zod";
import { Count, Ordinal } from "./fields.ts";

const DiffSide = z.object({ action_sequence: Ordinal, action: z.string(), ok: z.boolean() });

export const DiffRow = z.object({ run: DiffSide.nullable(), other: DiffSide.nullable(), same: z.boolean() });
export type DiffRow = z.infer<typeof DiffRow>;

export const RunDiff = z
  .object({
    rows: z.array(DiffRow),
    first_difference: z
      .object({
        row: Count.describe("An index into rows."),
        action_sequence: Ordinal.nullable(),
        other_action_sequence: Ordinal.nullable(),
        message: z.string(),
      })
      .nullable()
      .describe("Null when the two runs have the same verdict and cause."),
  })
  .meta({ id: "RunDiff" });
export type RunDiff = z.infer<typeof RunDiff>;
