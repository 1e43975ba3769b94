import type { ReactNode } from "react";
import { logCountsText } from "../../core/protocol/log-wording.ts";
import type { Group, ReportedSet } from "../../core/protocol/report.ts";
import { runsPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { PageTitle } from "../components/labels.tsx";
import { scenarioName } from "../components/scenario-name.ts";
import { AttacksCard } from "./attacks.tsx";
import { CapsCard } from "./caps.tsx";
import { ConditionsCard } from "./conditions.tsx";
import { FindingsCard } from "./findings.tsx";
import { FixesCard } from "./fixes.tsx";
import { GridCard } from "./grid.tsx";
import { GroupsCard } from "./groups.tsx";
import { DisagreementsCard, OwnersCard } from "./owners.tsx";
import { ReliabilityCard } from "./reliability.tsx";
import { CausesCard, SetMarks } from "./summary.tsx";
import { UncheckedRulesCard } from "./unchecked-rules.tsx";
import { UnscoredCard } from "./unscored.tsx";

/** Shows a trial set, whether it is in the lab or in an HTML report. `children` are the buttons in its heading. */
export function SetOverview({ children, ...reported }: ReportedSet & { children?: ReactNode }): ReactNode {
  const trial_set_id = reported.trial_set.id;
  const runsWithFinding = ({ code }: Group) => runsPath({ trial_set_id, finding: code });
  return (
    <div className="stack">
      <PageTitle>{reported.trial_set.label}</PageTitle>
      <Heading {...reported}>{children}</Heading>
      <FixesCard {...reported} />
      <div className="balanced">
        <ReliabilityCard report={reported.report} />
        <OwnersCard report={reported.report} linkTo={(owner) => runsPath({ trial_set_id, owner })} />
        <CausesCard {...reported} />
        <AttacksCard report={reported.report} />
        <FindingsCard report={reported.report} linkTo={runsWithFinding} />
        <GroupsCard
          title={
            reported.report.ungraded === undefined
              ? "Policy findings, which change no reward"
              : "Rules that were broken"
          }
          groups={reported.report.policy}
          linkTo={runsWithFinding}
        />
        <UncheckedRulesCard report={reported.report} />
        <CapsCard {...reported} />
        <UnscoredCard {...reported} />
      </div>
      <DisagreementsCard report={reported.report} />
      <GridCard report={reported.report} />
      <ConditionsCard {...reported} />
    </div>
  );
}

function Heading({ trial_set, report, children }: ReportedSet & { children?: ReactNode }): ReactNode {
  const { label, origin, agent_metadata } = trial_set;
  const { passed, scored, planned, complete } = report;
  const unscoredCount = planned - scored;
  return (
    <>
      <header className="heading">
        <h1>{label}</h1>
        <SetMarks trial_set={trial_set} report={report} />
        <span className="muted">
          {[origin === "live" && agent_metadata.agent_name, scenarioName(report.conditions)]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <div className="inline">{children}</div>
      </header>
      {report.ungraded !== undefined ? (
        <p>{logCountsText(report)}</p>
      ) : (
        <p>
          {passed} of {counted(scored, "scored trial")} passed.
          {!complete &&
            ` The set is incomplete: ${unscoredCount} of its ${counted(planned, "trial")} ${unscoredCount === 1 ? "has" : "have"} no score.`}
        </p>
      )}
    </>
  );
}
