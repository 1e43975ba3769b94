import type { ReactNode } from "react";
import { Link } from "wouter";
import { ReportedOwner } from "../../core/protocol/cause.ts";
import type { Group, Report, ReportedSet } from "../../core/protocol/report.ts";
import type { ReportFile } from "../../core/protocol/report-file.ts";
import { setNames } from "../../core/protocol/set-names.ts";
import { runPath, runsPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import { PageTitle } from "../components/labels.tsx";
import { scenarioName } from "../components/scenario-name.ts";
import { ComparisonCards } from "../trial-set/comparison.tsx";
import { SetOverview } from "../trial-set/overview.tsx";
import { SetMarks } from "../trial-set/summary.tsx";
import { VariationCard } from "../trial-set/variation.tsx";
import { Omissions } from "./about.tsx";
import { GateCard } from "./gate.tsx";
import { GroupPage } from "./group.tsx";
import { RunPage } from "./run.tsx";

export type Pages = Map<string, ReactNode>;

/** Every page of a report, at the path that it has on the site. */
export function pagesOf(file: ReportFile): Pages {
  const pages: Pages = new Map([["/", <FirstPage key="first" file={file} />]]);
  for (const set of file.sets) {
    const { id } = set.trial_set;
    pages.set(trialSetPath(id), file.sets.length > 1 ? <OneOfSeveral {...set} /> : pages.get("/"));
    for (const [filter, groups] of Object.entries(groupsOf(set.report))) {
      for (const group of groups)
        pages.set(runsPath({ trial_set_id: id, [filter]: group.code }), <GroupPage {...group} {...set} />);
    }
  }
  for (const id of file.run_ids) pages.set(runPath(id), <RunPage id={id} file={file} />);
  return pages;
}

/** The groups of runs that a set's page links to, by the filter that finds them on the site. */
function groupsOf({ causes, findings = [], policy, tasks }: Report): Record<string, Omit<Group, "count">[]> {
  const trials = tasks.flatMap((task) => task.trials);
  const owner = ReportedOwner.options.map((code) => ({
    code,
    run_ids: trials.flatMap((trial) => (trial.owner === code && trial.run_id) || []),
  }));
  return { cause: causes, finding: [...findings, ...policy], owner };
}

function FirstPage({ file }: { file: ReportFile }): ReactNode {
  return (
    <>
      <Omissions file={file} />
      {file.gate && <GateCard gate={file.gate} />}
      <Subject file={file} />
    </>
  );
}

function Subject({ file: { sets, comparison, comparisons } }: { file: ReportFile }): ReactNode {
  const [first, second] = sets as [ReportedSet, ReportedSet];
  if (!comparison && !comparisons) return <SetOverview {...first} />;
  const title = comparison ? "Two trial sets" : "Conditions, side by side";
  return (
    <>
      <PageTitle>{title}</PageTitle>
      <h1>{title}</h1>
      {comparison && <ComparisonCards comparison={comparison} base={first} other={second} />}
      {comparisons && <VariationCard variation={{ sets, comparisons }} />}
      <SetsCard sets={sets} />
    </>
  );
}

/** A reader who did not run the sets needs to see what they were played on, and whether by a real agent. */
function SetsCard({ sets }: { sets: ReportedSet[] }): ReactNode {
  const names = setNames(sets.map(({ trial_set }) => trial_set));
  return (
    <section className="card stack" aria-label="The sets">
      <h2>Each set's fixes and runs</h2>
      {sets.map(({ trial_set, report }) => (
        <p key={trial_set.id} className="inline">
          <Link href={trialSetPath(trial_set.id)}>{names.get(trial_set.id)}</Link>
          <span className="muted">{scenarioName(report.conditions)}</span>
          <SetMarks trial_set={trial_set} report={report} />
        </p>
      ))}
    </section>
  );
}

function OneOfSeveral(set: ReportedSet): ReactNode {
  return (
    <SetOverview {...set}>
      <Link href="/" className="button">
        The sets side by side
      </Link>
    </SetOverview>
  );
}
