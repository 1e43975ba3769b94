import type { ReactNode } from "react";
import type { Group, Report } from "../../core/protocol/report.ts";
import { GroupsCard } from "./groups.tsx";

const TITLE = "What the transcripts show";

/** What a log has in place of causes. */
export function FindingsCard({
  report: { findings },
  linkTo,
}: {
  report: Report;
  linkTo(group: Group): string;
}): ReactNode {
  if (!findings) return null;
  if (findings.length > 0) return <GroupsCard title={TITLE} groups={findings} linkTo={linkTo} />;
  return (
    <section className="card stack" aria-label={TITLE}>
      <h2>{TITLE}</h2>
      <p className="muted">
        No loop, broken call or claim without a call was found. That does not show that a run went well.
      </p>
    </section>
  );
}
