import type { ReactNode } from "react";
import type { ReportedSet, TrialResult } from "../../core/protocol/report.ts";
import { counted } from "../../core/protocol/wording.ts";
import { ResumeCommand } from "../commands/set-commands.tsx";
import { Facts } from "../components/labels.tsx";

/** Counts the trials that have no score, grouped by reason. */
export function UnscoredCard({ trial_set, report }: ReportedSet): ReactNode {
  if (report.complete || report.ungraded !== undefined) return null;
  const unscoredTrials = report.tasks.flatMap(({ trials }) =>
    trials.filter(({ verdict }) => !verdict || verdict === "unscored"),
  );
  const reasonOf = ({ run_id, verdict, reason }: TrialResult) =>
    verdict ? String(reason) : run_id ? "still active" : "not tried";
  return (
    <section className="card stack" aria-label="Without a score">
      <h2>Without a score</h2>
      <Facts
        rows={[...Map.groupBy(unscoredTrials, reasonOf)].map(([reason, trials]) => [
          reason,
          counted(trials.length, "trial"),
        ])}
      />
      <p className="muted">
        These do not count against the agent. {trial_set.origin !== "live" && "To go on, import the file again."}
      </p>
      {trial_set.origin === "live" && <ResumeCommand trial_set={trial_set} report={report} />}
    </section>
  );
}
