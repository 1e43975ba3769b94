import type { ReactNode } from "react";
import { briefCauseText, ReportedOwner } from "../../core/protocol/cause.ts";
import { DECIDERS, decidersText } from "../../core/protocol/cause-wording.ts";
import { sum } from "../../core/protocol/figures.ts";
import type { Report } from "../../core/protocol/report.ts";
import { RunLink } from "../components/labels.tsx";
import { Table } from "../components/table.tsx";
import { GroupLabel } from "./groups.tsx";

const OWNERS: Record<ReportedOwner, string> = {
  agent: "The agent's",
  user: "The customer's",
  task: "The task's",
  infrastructure: "The infrastructure's",
  unclear: "Unclear",
};

/** Shows a set's failed runs by the owner of their cause. */
export function OwnersCard({ report, linkTo }: { report: Report; linkTo(owner: ReportedOwner): string }): ReactNode {
  const { owners } = report;
  const failed = sum(Object.values(owners ?? {}));
  if (!owners || failed === 0) return null;
  const deciders = decidersText(report);
  return (
    <section className="card stack" aria-label="Whose fault">
      <h2>Whose fault</h2>
      <ul className="rows groups">
        {ReportedOwner.options
          .filter((owner) => owners[owner] > 0)
          .map((owner) => (
            <li key={owner}>
              <GroupLabel name={OWNERS[owner]} count={owners[owner]} href={linkTo(owner)} />
              <svg height="8" width="100%" aria-hidden="true">
                <rect width={`${(100 * owners[owner]) / failed}%`} height="8" rx="2" />
              </svg>
            </li>
          ))}
      </ul>
      {owners.unclear > 0 && <p className="muted">“Unclear” means that even the kind of mistake is a guess.</p>}
      {deciders && <p className="muted">{deciders}</p>}
    </section>
  );
}

export function DisagreementsCard({ report: { disagreements = [] } }: { report: Report }): ReactNode {
  if (disagreements.length === 0) return null;
  return (
    <section className="card stack" aria-label="Where a model and the rules differ">
      <h2>Where a model and the rules differ</h2>
      <Table
        label="Disagreements"
        stacks
        rows={disagreements}
        keyOf={({ run_id, model }) => `${run_id} ${model}`}
        columns={[
          ["Run", ({ run_id }) => <RunLink id={run_id} />],
          ["Task", ({ task_id }) => task_id],
          ["The rules", ({ rules }) => briefCauseText(rules)],
          ["Model", ({ model }) => model],
          ["Its reading", ({ reading }) => briefCauseText(reading)],
          ["Decided by", ({ decided_by }) => DECIDERS[decided_by]],
        ]}
      />
    </section>
  );
}
