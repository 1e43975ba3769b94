import type { ReactNode } from "react";
import { type Gate, STUDY, type Study } from "../../core/protocol/study.ts";
import { Time } from "../components/labels.tsx";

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
        <GateList gates={gates} />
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

/** This is a list and not a table, so that a phone shows each gate's figures without scrolling sideways. */
function GateList({ gates }: { gates: Gate[] }): ReactNode {
  return (
    <ul className="rows gates" aria-label="Gates">
      {gates.map(({ outcome, needed, yes, no, unknown, status }) => (
        <li key={outcome}>
          <div>
            {STUDY.gates.find((gate) => gate.outcome === outcome)?.question}
            <p className="muted">
              {yes} yes, {no} no, {unknown} unknown.{" "}
              <span className="figure">
                Needs {needed} of {STUDY.cohortSize}.
              </span>
            </p>
          </div>
          <span className={`badge ${TONES[status]}`}>{status}</span>
        </li>
      ))}
    </ul>
  );
}
