import type { ReactNode } from "react";
import { type Gate, STUDY, type Study } from "../../core/protocol/study.ts";
import { Time } from "../components/labels.tsx";
import { Table } from "../components/table.tsx";

const TONES = {
  collecting: "unscored",
  proceed: "passed",
  stop: "failed",
  met: "passed",
  missed: "failed",
  undecided: "",
};

export function VerdictCard({ study: { verdict, period, eligible, gates } }: { study: Study }): ReactNode {
  return (
    <section className={`card stack diagnosis ${TONES[verdict]}`} aria-label="Verdict">
      <p className="lead">{STUDY.verdicts[verdict]}</p>
      <Period period={period} />
      {gates ? (
        <GateTable gates={gates} />
      ) : (
        <p>
          {eligible} of the {STUDY.cohortSize} that the cohort needs {eligible === 1 ? "is" : "are"} ready. No gate is
          judged until all are.
        </p>
      )}
    </section>
  );
}

function Period({ period }: Pick<Study, "period">): ReactNode {
  if (!period) return <p className="muted">The {STUDY.days} days begin with the first consent.</p>;
  const { started_at, ends_at, day } = period;
  return (
    <label className="period">
      <span>
        {day > STUDY.days ? `The ${STUDY.days} days are over` : `Day ${day} of ${STUDY.days}`}{" "}
        <span className="muted">
          from <Time at={started_at} /> to <Time at={ends_at} />
        </span>
      </span>
      <progress max={STUDY.days} value={day} />
    </label>
  );
}

function GateTable({ gates }: { gates: Gate[] }): ReactNode {
  return (
    <Table
      label="Gates"
      rows={gates}
      keyOf={({ outcome }) => outcome}
      columns={[
        ["Gate", (gate) => STUDY.gates.find(({ outcome }) => outcome === gate.outcome)?.question],
        ["Needs", ({ needed }) => `${needed} of ${STUDY.cohortSize}`],
        ["Yes", ({ yes }) => yes],
        ["No", ({ no }) => no],
        ["Unknown", ({ unknown }) => unknown],
        ["Status", ({ status }) => <span className={`badge ${TONES[status]}`}>{status}</span>],
      ]}
    />
  );
}
