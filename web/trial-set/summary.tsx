import type { ReactNode } from "react";
import { isBuiltIn } from "../../core/protocol/dataset.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { runsPath } from "../../core/protocol/site-paths.ts";
import { SAMPLE_NOTICE } from "../../scenarios/tau/wire.ts";
import { Marks } from "../components/labels.tsx";
import { GroupsCard } from "./groups.tsx";

export function SetMarks({ trial_set, report }: ReportedSet): ReactNode {
  return (
    <>
      <Marks of={trial_set} playedBy={report.conditions.played_by} />
      {isBuiltIn(trial_set.dataset) && <span className="badge mark">{SAMPLE_NOTICE}</span>}
    </>
  );
}

/** Shows a trial set's failure causes, each linked to the list of its runs. */
export function CausesCard({
  trial_set,
  report,
  title = "Why it failed",
}: ReportedSet & { title?: string }): ReactNode {
  return (
    <GroupsCard
      title={title}
      groups={report.causes}
      linkTo={({ code }) => runsPath({ trial_set_id: trial_set.id, cause: code })}
    />
  );
}
