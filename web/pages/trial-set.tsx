import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { LIMITS } from "../../core/protocol/limits.ts";
import { logCountsText } from "../../core/protocol/log-wording.ts";
import type { Group, ReportedSet } from "../../core/protocol/report.ts";
import { runsPath, variationPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { clearQueryCache, lab, refresh, reportQuery } from "../api.ts";
import { ActionButton, Field, Form } from "../components/controls.tsx";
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

export function TrialSetPage({ id }: { id: string }): ReactNode {
  const query = useQuery(reportQuery(id));
  const runsWithFinding = ({ code }: Group) => runsPath({ trial_set_id: id, finding: code });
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
              <OwnersCard report={reported.report} linkTo={(owner) => runsPath({ trial_set_id: id, owner })} />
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
  const isBeingPlayed = report.tasks.some(({ trials }) => trials.some(({ run_id, verdict }) => run_id && !verdict));
  const [isRenaming, setRenaming] = useState(false);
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
          <button type="button" aria-expanded={isRenaming} onClick={() => setRenaming(!isRenaming)}>
            Rename
          </button>
          <ActionButton
            question={`Delete this set for good, with its runs and their forks?${isBeingPlayed ? " It is being played. Its runner will stop, and nothing that was played is kept." : ""}`}
            act={() => lab.deleteTrialSet(id)}
            onDone={leave}
          >
            Delete
          </ActionButton>
        </span>
      </header>
      {isRenaming && (
        <Form
          action="Save name"
          className="inline"
          send={(field) => lab.renameTrialSet(id, field("label"))}
          onDone={() => refresh("trial-set")().then(() => setRenaming(false))}
        >
          <Field label="Name" name="label" defaultValue={label} maxLength={LIMITS.labelChars} size={32} autoFocus />
        </Form>
      )}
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
