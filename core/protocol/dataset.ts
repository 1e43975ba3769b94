import { z } from "zod";
import { Count, Sha256, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const BUILT_IN = "built-in";

export function isBuiltIn(datasetId: string | null | undefined): boolean {
  return datasetId?.startsWith(BUILT_IN) ?? false;
}

export const PartRequest = z.strictObject({ text: z.string().min(1).max(LIMITS.datasetPartChars) });
export const DatasetRequest = z.strictObject({ parts: z.array(Sha256).min(1).max(LIMITS.datasetParts) });

export const Dataset = z.object({
  id: z.string().describe("From a hash of its content."),
  scenario_id: z.string(),
  name: z.string().optional().describe("Of a team's own domain."),
  edition: z.string(),
  splits: z.array(z.string()),
  task_counts: z.record(z.string(), Count),
  derived_from: z.string().nullable(),
  created_at: Timestamp,
});
export type Dataset = z.infer<typeof Dataset>;

export const DatasetPage = z.object({ datasets: z.array(Dataset), next_cursor: z.string().nullable() });
export type DatasetPage = z.infer<typeof DatasetPage>;

/** The `details` of `dataset_in_use`: the newest few that the caller can see. A set stands for its runs. */
export const DatasetUses = z.object({
  trial_sets: z.array(z.object({ id: z.string(), label: z.string() })),
  run_ids: z.array(z.string()),
});
export type DatasetUses = z.infer<typeof DatasetUses>;
