import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { logCountsText } from "../../core/protocol/log-wording.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { runsPath, variationPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { clearQueryCache, lab, reportQuery } from "../api.ts";
import { ActionButton } from "../components/controls.tsx";
import { PageTitle } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { scenarioName } from "../components/scenario-name.ts";
import { AttacksCard } from "../trial-set/attacks.tsx";
import { CapsCard } from "../trial-set/caps.tsx";
import { ConditionsCard } from "../trial-set/conditions.tsx";
import { FindingsCard } from "../trial-set/findings.tsx";
import { FixesCard } from "../trial-set/fixes.tsx";
import { GridCard } from "../trial-set/grid.tsx";
import { GroupsCard } from "../trial-set/groups.tsx";
import { DisagreementsCard, OwnersCard } from "../trial-set/owners.tsx";
import { ReliabilityCard } from "../trial-set/reliability.tsx";
import { CausesCard, SetMarks } from "../trial-set/summary.tsx";
import { UncheckedRulesCard } from "../trial-set/unchecked-rules.tsx";
import { UnscoredCard } from "../trial-set/unscored.tsx";

const INCOMPLETE_REFRESH_MS = 10_000;

export function TrialSetPage({ id }: { id: string }): ReactNode {
  const query = useQuery({
    ...reportQuery(id),
    refetchInterval: ({ state }) => state.data?.report.complete === false && INCOMPLETE_REFRESH_MS,
  });
  return (
    <Loaded query={query}>
      {(reported) => (
        <div className="stack">
          <PageTitle>{reported.trial_set.label}</PageTitle>
          <Heading {...reported} />
          <FixesCard {...reported} />
          <div className="columns">
            <ReliabilityCard report={reported.report} />
            <div className="stack">
              <OwnersCard report={reported.report} />
              <CausesCard {...reported} />
              <AttacksCard report={reported.report} />
              <FindingsCard report={reported.report} />
              <GroupsCard
                title={
                  reported.report.ungraded === undefined
                    ? "Policy findings, which change no reward"
                    : "Rules that were broken"
                }
                groups={reported.report.policy}
              />
              <UncheckedRulesCard report={reported.report} />
              <CapsCard {...reported} />
              <UnscoredCard {...reported} />
            </div>
          </div>
          <DisagreementsCard report={reported.report} />
          <GridCard report={reported.report} />
          <ConditionsCard {...reported} />
        </div>
      )}
    </Loaded>
  );
}

function Heading({ trial_set, report }: ReportedSet): ReactNode {
  const [, navigate] = useLocation();
  const { id, label, origin, agent_metadata } = trial_set;
  const { passed, scored, planned, complete } = report;
  const unscoredCount = planned - scored;
  const leave = () => {
    navigate("/trial-sets", { replace: true });
    clearQueryCache();
  };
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
        <span className="inline">
          <Link href={runsPath({ trial_set_id: id })} className="button">
            All its runs
          </Link>
          {trial_set.variation && (
            <Link href={variationPath(id)} className="button">
              All {trial_set.variation.size} conditions
            </Link>
          )}
          <Link href={`/trial-sets?compare=${id}`} className="button">
            Compare
          </Link>
          <ActionButton
            question="Delete this set for good, with its runs and their forks?"
            act={() => lab.deleteTrialSet(id)}
            onDone={leave}
          >
            Delete
          </ActionButton>
        </span>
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
