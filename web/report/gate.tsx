import type { ReactNode } from "react";
import type { ReportFile } from "../../core/protocol/report-file.ts";

export function GateCard({ gate: { passed, checks } }: { gate: NonNullable<ReportFile["gate"]> }): ReactNode {
  const verdict = passed ? "passed" : "failed";
  return (
    <section className={`card stack diagnosis ${verdict}`} aria-label="Gate">
      <h2>The gate {verdict}</h2>
      {checks.map(({ reason, message }) => (
        <p key={message}>
          <span className={`badge ${reason ? "failed" : "passed"}`}>{reason ? "failed" : "ok"}</span> {message}
        </p>
      ))}
    </section>
  );
}
