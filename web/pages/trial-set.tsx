import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isBuiltIn, SAMPLE_NOTICE } from "../../protocol/dataset.ts";
import type { ReportedSet } from "../../protocol/report.ts";
import { BUILT_IN_PROVIDER } from "../../protocol/run.ts";
import { trialSetPath } from "../../protocol/site-paths.ts";
import { counted } from "../../protocol/wording.ts";
import { lab } from "../api.ts";
import { Loaded } from "../components/loaded.tsx";
import { ConditionsCard } from "../trial-set/conditions.tsx";
import { GridCard } from "../trial-set/grid.tsx";
import { GroupsCard } from "../trial-set/groups.tsx";
import { ReliabilityCard } from "../trial-set/reliability.tsx";

export function TrialSetPage({ id }: { id: string }): ReactNode {
  const reported = useQuery({ queryKey: ["trial-set", id], queryFn: () => lab.getTrialSet(id) });
  return (
    <Loaded query={reported}>
      {({ trial_set, report }) => (
        <div className="stack">
          <title>{`${trial_set.label} · TavernBench`}</title>
          <Heading trial_set={trial_set} report={report} />
          <div className="columns">
            <div className="stack">
              <ReliabilityCard report={report} />
              <GroupsCard title="Policy findings, which change no reward" groups={report.policy} />
            </div>
            <GroupsCard title="Why it failed" groups={report.causes} />
          </div>
          <GridCard report={report} />
          <ConditionsCard trial_set={trial_set} report={report} />
        </div>
      )}
    </Loaded>
  );
}

function Heading({ trial_set, report: { passed, scored, planned, complete } }: ReportedSet): ReactNode {
  const { agent_metadata } = trial_set;
  const lacking = planned - scored;
  return (
    <>
      <header className="run-heading">
        <h1>{trial_set.label}</h1>
        {trial_set.origin === "import" && <span className="badge">imported</span>}
        {agent_metadata.provider === BUILT_IN_PROVIDER && <span className="badge">scripted agent</span>}
        {isBuiltIn(trial_set.dataset) && <span className="badge">{SAMPLE_NOTICE}</span>}
        <span className="muted">
          {[trial_set.origin === "live" && agent_metadata.agent_name, trial_set.scenario_id]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <Link href={`${trialSetPath(trial_set.id)}/runs`}>All its runs</Link>
      </header>
      <p>
        {passed} of {counted(scored, "scored trial")} passed.
        {!complete &&
          ` The set is incomplete: ${lacking} of its ${counted(planned, "trial")} ${lacking === 1 ? "has" : "have"} no score.`}
      </p>
    </>
  );
}
