import { z } from "zod";
import { Comparison, Group, ReportedSet } from "./report.ts";

export const VariedComparison = Comparison.extend({
  new_causes: z.array(Group).describe("The causes of failures that the first set never had."),
  new_findings: z.array(Group).describe("The policy findings that the first set never had."),
}).meta({ id: "VariedComparison", description: "Its interval and verdict allow for the number of comparisons." });
export type VariedComparison = z.infer<typeof VariedComparison>;

export const Variation = z
  .object({
    sets: z.array(ReportedSet),
    comparisons: z.array(VariedComparison).describe("Each later set against the first."),
  })
  .meta({ id: "Variation", description: "Trial sets that differ in one or more conditions." });
export type Variation = z.infer<typeof Variation>;
