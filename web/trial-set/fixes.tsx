import type { ReactNode } from "react";
import { Link } from "wouter";
import {
  fixSizeText,
  NOT_THE_AGENTS,
  type NumberedFix,
  sharesText,
  splitFixes,
  steadinessText,
} from "../../core/protocol/fix-wording.ts";
import type { Report, ReportedSet } from "../../core/protocol/report.ts";
import { runPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { RetestCommand } from "../commands/set-commands.tsx";
import { isJsonQuote } from "../components/json-quote.ts";
import { Fold } from "../conversation/fold.tsx";
import { Cells } from "./grid.tsx";

const FIXES_OPEN = 3;
const FIXES_LISTED = 8;
const OTHERS_LISTED = 4;

/** Shows a set's failures by what would mend them, with those that no change to the agent can mend set apart. */
export function FixesCard(reported: ReportedSet): ReactNode {
  const { report } = reported;
  const shares = report.fixes && sharesText(report);
  if (!shares) return null;
  const { agents, others } = splitFixes(report);
  const steadiness = steadinessText(report);
  return (
    <section className="card stack" aria-label="What to fix">
      <h2>What to fix</h2>
      <p>{shares}</p>
      {agents.length > 0 && <FixList fixes={agents} listed={FIXES_LISTED} {...reported} />}
      {others.length > 0 && (
        <section className="stack" aria-label="Not the agent's">
          <h3>{NOT_THE_AGENTS}</h3>
          <FixList fixes={others} listed={OTHERS_LISTED} {...reported} />
        </section>
      )}
      {steadiness && <p>{steadiness}</p>}
    </section>
  );
}

function FixList({ fixes, listed, ...reported }: { fixes: NumberedFix[]; listed: number } & ReportedSet): ReactNode {
  const items = fixes.map((fix) => <FixItem key={fix.number} fix={fix} {...reported} />);
  const rest = items.slice(listed);
  return (
    <div className="fixes">
      {items.slice(0, listed)}
      {rest.length > 0 && (
        <details>
          <summary>{rest.length} more</summary>
          {rest}
        </details>
      )}
    </div>
  );
}

function FixItem({ fix, trial_set, report }: { fix: NumberedFix } & ReportedSet): ReactNode {
  const { number, title, owner, run_ids, task_ids, max_gain, policy, examples } = fix;
  const isAgents = owner === "agent";
  const tasks = tasksOf(fix, report);
  const taskOf = (runId: string) => tasks.find(({ trials }) => trials.some(({ run_id }) => run_id === runId))?.task_id;
  return (
    <details className="fix" open={isAgents && number <= FIXES_OPEN}>
      <summary>
        <strong>
          {number}. {title}
        </strong>
        <span className="figure">
          {counted(run_ids.length, "run")} · {counted(task_ids.length, "task")}
        </span>
        <span className={`badge ${isAgents && max_gain > 0 ? "passed" : ""}`}>
          {isAgents ? gainText(max_gain) : `the ${owner === "user" ? "customer" : owner}'s`}
        </span>
      </summary>
      <div className="stack">
        <p className="muted">{fixSizeText(fix)}</p>
        {policy && (
          <p>
            The policy: <q>{policy}</q>
          </p>
        )}
        <ul className="quotes">
          {examples.map(({ run_id, action_sequence, message, quote }) => (
            <li key={run_id}>
              <Link href={runPath(run_id, action_sequence, number)} className="action-link">
                Task {taskOf(run_id)}
                {action_sequence && `, action ${action_sequence}`}
              </Link>
              <span>{message} </span>
              {quote && !message.includes(quote) && <q className={isJsonQuote(quote) ? "json" : undefined}>{quote}</q>}
            </li>
          ))}
        </ul>
        <ul className="fix-runs" aria-label={`The runs of fix ${number}`}>
          {tasks.map(({ task_id, trials }) => (
            <li key={task_id}>
              <span className="muted">Task {task_id}</span>
              <Cells taskId={task_id} trials={trials} fix={number} />
            </li>
          ))}
        </ul>
        {isAgents && (
          <Fold
            summary={() => "Try a change"}
            body={() => <RetestCommand trial_set={trial_set} report={report} fix={number} />}
          />
        )}
      </div>
    </details>
  );
}

function gainText(gain: number): string {
  return gain > 0 ? `up to +${(gain * 100).toFixed(1)} points` : "no gain alone";
}

/** The fix's tasks, each with only the trials that failed in this way. */
function tasksOf({ run_ids }: NumberedFix, { tasks }: Report): Report["tasks"] {
  const own = new Set<string | null>(run_ids);
  return tasks
    .map((task) => ({ ...task, trials: task.trials.filter(({ run_id }) => own.has(run_id)) }))
    .filter(({ trials }) => trials.length > 0);
}
