import type { Report } from "./report.ts";
import { counted } from "./wording.ts";

// The words about logs that the terminal and the site share.

export const NOT_GRADED_TEXT = "The lab does not grade a log, since it lacks the world that it was played in.";

export const RECORDED_CURVE_TEXT =
  "The file's pass^k is the chance that k trials all pass, by the file's own verdicts. The lab has not checked them.";

export function logCountsText({ planned, ungraded = 0, tasks }: Report): string {
  const verdicts = tasks.flatMap(({ trials }) => trials.flatMap(({ recorded_verdict }) => recorded_verdict ?? []));
  const passes = verdicts.filter((verdict) => verdict === "passed").length;
  return [
    ungraded < planned
      ? `${ungraded} of ${counted(planned, "conversation")} so far. To go on, import the file again.`
      : `${counted(planned, "conversation")} from a log.`,
    NOT_GRADED_TEXT,
    verdicts.length > 0
      ? `The file gives a verdict on ${verdicts.length}, and says that ${passes} passed.`
      : "The file gives no verdicts.",
  ].join(" ");
}
