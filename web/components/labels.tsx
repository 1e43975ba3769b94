import type { ReactNode } from "react";
import { verdictOf } from "../../protocol/outcome.ts";
import type { Outcome } from "../../protocol/run.ts";

export function Verdict({ outcome }: { outcome: Outcome }): ReactNode {
  const verdict = outcome.status === "active" ? "active" : verdictOf(outcome);
  return <span className={`badge ${verdict}`}>{verdict}</span>;
}

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function Time({ at }: { at: string }): ReactNode {
  const epochMs = Date.parse(at);
  return (
    <time dateTime={at} title={at}>
      {Number.isNaN(epochMs) ? at : TIME.format(epochMs)}
    </time>
  );
}

/** Labelled values. A row with no value is left out. */
export function Facts({ rows }: { rows: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="facts">
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
