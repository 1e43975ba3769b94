import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Report, TrialResult } from "../../core/protocol/report.ts";
import { diffPath, runPath } from "../../core/protocol/site-paths.ts";

const MARKS = { passed: "✓", failed: "✕", unscored: "U", unfinished: "?" };

export function GridCard({ report: { tasks, idle_floor, faulty_task_ids } }: { report: Report }): ReactNode {
  return (
    <section className="card stack" aria-label="Trials">
      <h2>Trials</h2>
      <p className="muted">
        {Object.entries(MARKS)
          .map(([verdict, mark]) => `${mark} ${verdict}`)
          .join(" · ")}
      </p>
      <ul className="trial-grid">
        {tasks.map(({ task_id, upstream_task_id, trials }) => (
          <li key={task_id}>
            <span className="task" title={upstream_task_id}>
              Task {task_id}
            </span>
            <Cells taskId={task_id} trials={trials} />
            <AlignLink trials={trials} />
            {idle_floor.task_ids.includes(task_id) && <span className="muted">passes idle</span>}
            {faulty_task_ids.includes(task_id) && <span className="muted">marked faulty</span>}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Cells({ taskId, trials }: { taskId: string; trials: TrialResult[] }): ReactNode {
  return (
    <span className="cells">
      {trials.map((result) => (
        <Cell key={result.trial} taskId={taskId} result={result} />
      ))}
    </span>
  );
}

/** Links to a diff of the first passing trial and the first failing one, if both exist. */
export function AlignLink({ trials }: { trials: TrialResult[] }): ReactNode {
  const [passed, failed] = ["passed", "failed"].map(
    (wanted) => trials.find(({ verdict }) => verdict === wanted)?.run_id,
  );
  return (
    passed &&
    failed && (
      <Link href={diffPath(passed, failed)} title="A passing and a failing trial, action by action">
        Align
      </Link>
    )
  );
}

function Cell({ taskId, result }: { taskId: string; result: TrialResult }): ReactNode {
  const { trial, run_id, cause, reason, cause_action_sequence } = result;
  const verdict = result.verdict ?? "unfinished";
  const why = cause ?? reason;
  const label = `Task ${taskId}, trial ${trial}: ${verdict}${why ? `, ${why}` : ""}`;
  const shared = { className: `badge cell ${verdict}`, title: label, children: MARKS[verdict] };
  return run_id ? (
    <Link {...shared} href={runPath(run_id, cause_action_sequence)} aria-label={label} />
  ) : (
    <span {...shared} />
  );
}
