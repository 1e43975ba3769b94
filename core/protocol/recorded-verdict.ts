import { z } from "zod";

export const RecordedVerdict = z
  .enum(["passed", "failed"])
  .describe("What the imported log says of the run. It is the file's word, and no grade of the lab's.");
export type RecordedVerdict = z.infer<typeof RecordedVerdict>;

/** The field for a run or a trial, from the sealed setting of the same name. A live agent cannot claim one. */
export function recordedVerdictOf(origin: string, setting: unknown): { recorded_verdict?: RecordedVerdict } {
  return origin === "import" && (setting === "passed" || setting === "failed") ? { recorded_verdict: setting } : {};
}
