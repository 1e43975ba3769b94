import type { ReactNode } from "react";
import { leftOutSentences, percent, shownKs, withRange } from "../../core/protocol/figures.ts";
import { RECORDED_CURVE_TEXT } from "../../core/protocol/log-wording.ts";
import type { Estimate, Report } from "../../core/protocol/report.ts";
import { Table } from "../components/table.tsx";

const PLOT = { left: 44, right: 470, top: 10, bottom: 170 };

export function ReliabilityCard({ report, title = "Reliability" }: { report: Report; title?: string }): ReactNode {
  const { pass_hat_k, pass_at_k, pass_hat_k_strict, pass_hat_k_without_faulty, idle_floor, complete } = report;
  if (report.ungraded !== undefined) return <RecordedCard curve={report.recorded_pass_hat_k ?? []} />;
  const column = (estimates: Estimate[]) => (k: number) => withRange(estimates[k - 1]);
  const known = pass_hat_k.filter(({ value }) => value !== null);
  return (
    <section className="card stack" aria-label={title}>
      <h2>Reliability</h2>
      {known.length === 0 ? (
        <p className="muted">No trial has been scored yet.</p>
      ) : (
        <>
          <Curve estimates={known} floor={idle_floor.value} />
          <p className="muted">
            pass^k is the chance that k trials all pass, and pass@k that at least one does. The band is the 95%
            interval. The dashed line is what doing nothing scores: {percent(idle_floor.value)}.
          </p>
          {leftOutSentences(known).map((sentence) => (
            <p key={sentence}>{sentence}</p>
          ))}
          <Table
            label="Figures by k"
            rows={shownKs(known.length)}
            keyOf={(k) => k}
            columns={[
              ["k", (k) => k],
              ["pass^k", column(pass_hat_k)],
              ["pass@k", column(pass_at_k)],
              !complete && ["pass^k if the unscored fail", column(pass_hat_k_strict)],
              pass_hat_k_without_faulty && ["pass^k without faulty tasks", column(pass_hat_k_without_faulty)],
            ]}
          />
        </>
      )}
    </section>
  );
}

/** A log has no figure of the lab's, and may have the file's. */
function RecordedCard({ curve }: { curve: Estimate[] }): ReactNode {
  const known = curve.filter(({ value }) => value !== null);
  if (known.length === 0) return null;
  return (
    <section className="card stack" aria-label="The file's verdicts">
      <h2>The file's verdicts</h2>
      <Curve estimates={known} />
      <p className="muted">{RECORDED_CURVE_TEXT} The band is the 95% interval.</p>
      {leftOutSentences(known).map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <Table
        label="The file's figures by k"
        rows={shownKs(known.length)}
        keyOf={(k) => k}
        columns={[
          ["k", (k) => k],
          ["The file's pass^k", (k) => withRange(curve[k - 1])],
        ]}
      />
    </section>
  );
}

function Curve({ estimates, floor }: { estimates: Estimate[]; floor?: number }): ReactNode {
  const x = (k: number) => PLOT.left + ((k - 0.5) / estimates.length) * (PLOT.right - PLOT.left);
  const y = (share: number | null) => PLOT.bottom - (share ?? 0) * (PLOT.bottom - PLOT.top);
  const line = (edge: "value" | "low" | "high") => estimates.map((estimate) => `${x(estimate.k)},${y(estimate[edge])}`);
  const tickEvery = Math.ceil(estimates.length / 10);
  return (
    <svg className="chart" viewBox="0 0 480 195" role="img" aria-label="pass^k by k, as in the table below">
      {[0, 0.5, 1].map((share) => (
        <g key={share}>
          <line x1={PLOT.left} x2={PLOT.right} y1={y(share)} y2={y(share)} />
          <text x={PLOT.left - 6} y={y(share) + 4} textAnchor="end">
            {100 * share}%
          </text>
        </g>
      ))}
      <polygon points={[...line("high"), ...line("low").reverse()].join(" ")} />
      {floor !== undefined && <line className="floor" x1={PLOT.left} x2={PLOT.right} y1={y(floor)} y2={y(floor)} />}
      <polyline points={line("value").join(" ")} />
      {estimates
        .filter(({ k }) => (k - 1) % tickEvery === 0)
        .map(({ k, value }) => (
          <g key={k}>
            <circle cx={x(k)} cy={y(value)} r={3} />
            <text x={x(k)} y={PLOT.bottom + 18} textAnchor="middle">
              {k === 1 ? "k = 1" : k}
            </text>
          </g>
        ))}
    </svg>
  );
}
