import type { ReactNode } from "react";
import { Link } from "wouter";
import { verdictOf } from "../../protocol/outcome.ts";
import type { Outcome, Run } from "../../protocol/run.ts";
import { runPath, trialSetPath } from "../../protocol/site-paths.ts";

export function Verdict({ outcome }: { outcome: Outcome }): ReactNode {
  const verdict = outcome.status === "active" ? "active" : verdictOf(outcome);
  return <span className={`badge ${verdict}`}>{verdict}</span>;
}

/** The trial set that a run belongs to, or the run that it was forked from. */
export function Origin({ run: { trial_set_id, trial, fork_of } }: { run: Run }): ReactNode {
  if (fork_of)
    return (
      <Link href={runPath(fork_of.run_id, fork_of.action_sequence)}>Fork at action {fork_of.action_sequence}</Link>
    );
  return (
    trial_set_id && (
      <Link href={trialSetPath(trial_set_id)}>
        Trial {trial} of {trial_set_id.slice(0, 12)}
      </Link>
    )
  );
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
