import type { ReactNode } from "react";
import { percent, shownKs, withRange } from "../../protocol/figures.ts";
import type { Estimate, Report } from "../../protocol/report.ts";

const PLOT = { left: 44, right: 470, top: 10, bottom: 170 };

export function ReliabilityCard({ report: { pass_hat_k, pass_at_k, idle_floor } }: { report: Report }): ReactNode {
  const known = pass_hat_k.filter(({ value }) => value !== null);
  const thin = known.find(({ left_out }) => left_out.length > 0);
  return (
    <section className="card stack" aria-label="Reliability">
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
          {thin && (
            <p>
              From k = {thin.k}, these tasks have too few scored trials to count: {thin.left_out.join(", ")}.
            </p>
          )}
          <div className="table">
            <table>
              <thead>
                <tr>
                  <th>k</th>
                  <th>pass^k</th>
                  <th>pass@k</th>
                </tr>
              </thead>
              <tbody>
                {shownKs(known.length).map((k) => (
                  <tr key={k}>
                    <td>{k}</td>
                    <td>{withRange(pass_hat_k[k - 1])}</td>
                    <td>{withRange(pass_at_k[k - 1])}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </>
      )}
    </section>
  );
}

function Curve({ estimates, floor }: { estimates: Estimate[]; floor: number }): ReactNode {
  const x = (k: number) => PLOT.left + ((k - 0.5) / estimates.length) * (PLOT.right - PLOT.left);
  const y = (share: number | null) => PLOT.bottom - (share ?? 0) * (PLOT.bottom - PLOT.top);
  const line = (edge: "value" | "low" | "high") => estimates.map((one) => `${x(one.k)},${y(one[edge])}`);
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
      <line className="floor" x1={PLOT.left} x2={PLOT.right} y1={y(floor)} y2={y(floor)} />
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
