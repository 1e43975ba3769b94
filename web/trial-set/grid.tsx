import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Report, TrialResult } from "../../protocol/report.ts";
import { runPath } from "../../protocol/site-paths.ts";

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
        {tasks.map(({ task_id, trials }) => (
          <li key={task_id}>
            <span className="task">Task {task_id}</span>
            {trials.map((result) => (
              <Cell key={result.trial} taskId={task_id} result={result} />
            ))}
            {idle_floor.task_ids.includes(task_id) && <span className="muted">passes idle</span>}
            {faulty_task_ids.includes(task_id) && <span className="muted">marked faulty</span>}
          </li>
        ))}
      </ul>
    </section>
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
