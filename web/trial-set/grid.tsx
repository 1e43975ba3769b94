import type { ReactNode } from "react";
import { Link } from "wouter";
import { NOT_GRADED } from "../../core/protocol/outcome.ts";
import type { Report, TrialResult } from "../../core/protocol/report.ts";
import { diffPath, runPath } from "../../core/protocol/site-paths.ts";
import { MARKS } from "../components/verdict-marks.ts";

const NO_VERDICT = "–";

export function GridCard({ report: { tasks, idle_floor, faulty_task_ids, ungraded } }: { report: Report }): ReactNode {
  return (
    <section className="card stack" aria-label="Trials">
      <h2>Trials</h2>
      <p className="muted">
        {ungraded === undefined
          ? Object.entries(MARKS)
              .map(([verdict, mark]) => `${mark} ${verdict}`)
              .join(" · ")
          : `By the file's own verdicts: ${MARKS.passed} passed · ${MARKS.failed} failed · ${NO_VERDICT} none`}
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

/** With `fix`, a run's page goes on to the other runs of that fix. */
export function Cells({ taskId, trials, fix }: { taskId: string; trials: TrialResult[]; fix?: number }): ReactNode {
  return (
    <span className="cells">
      {trials.map((result) => (
        <Cell key={result.trial} taskId={taskId} result={result} fix={fix} />
      ))}
    </span>
  );
}

/** Links to a diff of the first passing trial and the first failing one, if both exist. */
export function AlignLink({ trials }: { trials: TrialResult[] }): ReactNode {
  const [passed, failed] = ["passed", "failed"].map(
    (wanted) => trials.find(({ verdict, recorded_verdict }) => (recorded_verdict ?? verdict) === wanted)?.run_id,
  );
  return (
    passed &&
    failed && (
      <Link href={diffPath(passed, failed)} className="align" title="A passing and a failing trial, action by action">
        Align
      </Link>
    )
  );
}

function Cell({ taskId, result, fix }: { taskId: string; result: TrialResult; fix?: number }): ReactNode {
  const { trial, run_id, cause_action_sequence } = result;
  const { tone, mark, words } = appearanceOf(result);
  const label = `Task ${taskId}, trial ${trial}: ${words}`;
  const shared = { className: `badge cell ${tone}`, title: label, children: mark };
  return run_id ? (
    <Link {...shared} href={runPath(run_id, cause_action_sequence, fix)} aria-label={label} />
  ) : (
    <span {...shared} />
  );
}

function appearanceOf({ verdict, cause, reason, recorded_verdict }: TrialResult): {
  tone: string;
  mark: string;
  words: string;
} {
  if (recorded_verdict)
    return { tone: recorded_verdict, mark: MARKS[recorded_verdict], words: `the file says ${recorded_verdict}` };
  if (reason === NOT_GRADED) return { tone: "", mark: NO_VERDICT, words: "not graded" };
  const [tone, why] = [verdict ?? "unfinished", cause ?? reason] as const;
  return { tone, mark: MARKS[tone], words: why ? `${tone}, ${why}` : tone };
}
