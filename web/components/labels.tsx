import type { ReactNode } from "react";
import { Link } from "wouter";
import { NOT_GRADED, verdictOf } from "../../core/protocol/outcome.ts";
import { recordedVerdictOf } from "../../core/protocol/recorded-verdict.ts";
import { BUILT_IN_PROVIDER, type Outcome, type Run } from "../../core/protocol/run.ts";
import { runPath, trialSetPath } from "../../core/protocol/site-paths.ts";

export function Verdict({ outcome }: { outcome: Outcome }): ReactNode {
  if (outcome.reason === NOT_GRADED) return <span className="badge">not graded</span>;
  const verdict = outcome.status === "active" ? "active" : verdictOf(outcome);
  return <span className={`badge ${verdict}`}>{verdict}</span>;
}

/** A log's own word on a run. It is read from the settings, which the seal covers. */
export function FileVerdict({ run: { origin, settings } }: { run: Run }): ReactNode {
  const { recorded_verdict } = recordedVerdictOf(origin, settings.recorded_verdict);
  return recorded_verdict && <span className="badge mark">the file says {recorded_verdict}</span>;
}

interface MarksProps {
  of: Pick<Run, "origin" | "agent_metadata">;
  /** For a trial set, these are the names of the agents that played its runs. */
  playedBy?: string[];
}

/**
 * Badges which warn that no real agent played a run or a trial set live from the start. They must appear wherever the
 * run or the set does.
 */
export function Marks({ of: { origin, agent_metadata }, playedBy = [] }: MarksProps): ReactNode {
  const scripted = agent_metadata.provider === BUILT_IN_PROVIDER;
  const oracle = [agent_metadata.agent_name, ...playedBy].includes("oracle");
  const marks = { imported: origin === "import", fork: origin === "fork", oracle, scripted: scripted && !oracle };
  return Object.entries(marks).map(
    ([mark, applies]) =>
      applies && (
        <span key={mark} className="badge mark">
          {mark}
        </span>
      ),
  );
}

export function RunLink({ id, at }: { id: string; at?: number | null }): ReactNode {
  return (
    <Link href={runPath(id, at)} className="mono" title={id}>
      {id.slice(0, 12)}
    </Link>
  );
}

export function PageTitle({ children }: { children: string }): ReactNode {
  return <title>{`${children} · TavernBench`}</title>;
}

/** Links to the run that this run was forked from, or else to the trial set that it belongs to. */
export function Origin({ run: { trial_set_id, trial, fork_of }, setName }: { run: Run; setName?: string }): ReactNode {
  if (fork_of)
    return (
      <Link href={runPath(fork_of.run_id, fork_of.action_sequence)}>Fork at action {fork_of.action_sequence}</Link>
    );
  return (
    trial_set_id && (
      <Link href={trialSetPath(trial_set_id)}>
        Trial {trial} of {setName ?? trial_set_id.slice(0, 12)}
      </Link>
    )
  );
}

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Time({ at }: { at: string }): ReactNode {
  const epochMs = Date.parse(at);
  return (
    <time dateTime={at} title={at}>
      {Number.isNaN(epochMs) ? at : TIME_FORMAT.format(epochMs)}
    </time>
  );
}

/** Shows a list of labelled values, leaving out the rows that have no value. */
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

export function pairs(values: object): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}: ${value}`)
    .join(" · ");
}
