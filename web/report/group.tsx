import { type ReactNode, use } from "react";
import { Link } from "wouter";
import type { Group, ReportedSet } from "../../core/protocol/report.ts";
import { trialSetPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { PageTitle, RunLink } from "../components/labels.tsx";
import { Table } from "../components/table.tsx";
import { CodeTitles } from "../trial-set/code-titles.ts";
import { SetMarks } from "../trial-set/summary.tsx";

/** Lists a set's runs that have one cause, finding or owner. The site asks the lab for that list. */
export function GroupPage({ code, run_ids, trial_set, report }: ReportedSet & Omit<Group, "count">): ReactNode {
  const title = use(CodeTitles).get(code);
  const ids = new Set<string | null>(run_ids);
  const runs = report.tasks.flatMap(({ task_id, trials }) =>
    trials.filter(({ run_id }) => ids.has(run_id)).map((trial) => ({ ...trial, task_id, id: String(trial.run_id) })),
  );
  return (
    <>
      <PageTitle>{title ?? code}</PageTitle>
      <header className="heading">
        <h1 className={title ? undefined : "mono"}>{title ?? code}</h1>
        {title && <code>{code}</code>}
        <SetMarks trial_set={trial_set} report={report} />
        <span className="muted">
          {counted(runs.length, "run")} of {trial_set.label}
        </span>
        <Link href={trialSetPath(trial_set.id)} className="button">
          Their trial set
        </Link>
      </header>
      <Table
        label="Runs"
        stacks
        rows={runs}
        keyOf={({ id }) => id}
        columns={[
          ["Run", ({ id, cause_action_sequence }) => <RunLink id={id} at={cause_action_sequence} />],
          ["Task", ({ task_id }) => task_id],
          ["Trial", ({ trial }) => trial],
          ["Cause at action", ({ cause_action_sequence }) => cause_action_sequence],
          ["Whose fault", ({ owner }) => owner],
        ]}
      />
    </>
  );
}
