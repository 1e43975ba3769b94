import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ReportedSet } from "../../core/protocol/report.ts";
import type { ReportFile } from "../../core/protocol/report-file.ts";
import { runPath, runsPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import { PageTitle } from "../components/labels.tsx";
import { scenarioName } from "../components/scenario-name.ts";
import { ComparisonCards } from "../trial-set/comparison.tsx";
import { SetOverview } from "../trial-set/overview.tsx";
import { SetMarks } from "../trial-set/summary.tsx";
import { VariationCard } from "../trial-set/variation.tsx";
import { Omissions } from "./about.tsx";
import { CausePage } from "./cause.tsx";
import { GateCard } from "./gate.tsx";
import { RunPage } from "./run.tsx";

export type Pages = Map<string, ReactNode>;

/** Every page of a report, at the path that it has on the site. */
export function pagesOf(file: ReportFile): Pages {
  const pages: Pages = new Map([["/", <FirstPage key="first" file={file} />]]);
  for (const set of file.sets) {
    const { id } = set.trial_set;
    pages.set(trialSetPath(id), file.sets.length > 1 ? <OneOfSeveral {...set} /> : pages.get("/"));
    for (const { code } of set.report.causes)
      pages.set(runsPath({ trial_set_id: id, cause: code }), <CausePage code={code} {...set} />);
  }
  for (const id of file.run_ids) pages.set(runPath(id), <RunPage id={id} file={file} />);
  return pages;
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
  return (
    <section className="card stack" aria-label="The sets">
      <h2>Each set's fixes and runs</h2>
      {sets.map(({ trial_set, report }) => (
        <p key={trial_set.id} className="inline">
          <Link href={trialSetPath(trial_set.id)}>{trial_set.label}</Link>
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
