import type { ReactNode } from "react";
import { STUDY } from "../../core/protocol/study.ts";
import { counted } from "../../core/protocol/wording.ts";

export function StudyRules(): ReactNode {
  const { cohortSize, runsNeeded, gates, verdicts } = STUDY;
  return (
    <>
      <p>
        The cohort is the first {cohortSize} qualified, consented and completed participants who each have{" "}
        {counted(runsNeeded.initial, "initial run")} and {counted(runsNeeded.rerun, "rerun")}. Then it is fixed, and
        these gates are judged:
      </p>
      <ul>
        {gates.map(({ outcome, needed, question }) => (
          <li key={outcome}>
            {question}: at least {needed} of {cohortSize}.
          </li>
        ))}
      </ul>
      <p>
        If all are met, the verdict is <em>{verdicts.proceed.toLowerCase()}</em>. If any is missed, it is{" "}
        <em>{verdicts.stop.toLowerCase()}</em>. An outcome that was never recorded is unknown, not a no.
      </p>
    </>
  );
}
