import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import type { Report } from "../../core/protocol/report.ts";
import { runPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { isShortcut } from "./shortcut.ts";

interface Props {
  report: Report;
  setId: string;
  runId: string;
  /** The number of the fix that the visitor came from. */
  fix: number | null;
  /** Tells whether a run has a page. An HTML report may leave some out. */
  hasPage?(runId: string): boolean;
}

/** Steps through a set's failures in the order of its grid, or through those of one fix, by link or by key. */
export function FailureSteps({ report, setId, runId, fix: number, hasPage = () => true }: Props): ReactNode {
  // A label can move a run to another fix, and an old link then steps through the whole set.
  const named = number === null ? undefined : report.fixes?.[number - 1];
  const fix = named?.run_ids.includes(runId) ? named : undefined;
  const inFix = new Set(fix?.run_ids);
  const trials = report.tasks.flatMap((task) => task.trials);
  const stops = trials.flatMap(({ run_id, verdict, recorded_verdict, cause_action_sequence }, place) =>
    run_id && hasPage(run_id) && (fix ? inFix.has(run_id) : (recorded_verdict ?? verdict) === "failed")
      ? { place, path: runPath(run_id, cause_action_sequence, fix && number) }
      : [],
  );
  const here = trials.findIndex(({ run_id }) => run_id === runId);
  const previous = stops.findLast(({ place }) => place < here)?.path;
  const next = stops.find(({ place }) => place > here)?.path;
  useKey("k", previous);
  useKey("j", next);
  if (stops.length === 0) return null;

  const position = stops.findIndex(({ place }) => place === here) + 1;
  return (
    <nav className="failure-steps" aria-label="Failures">
      {(previous || next) && (
        <>
          <Step path={previous} shortcut="k">
            Previous failure
          </Step>
          <Step path={next} shortcut="j">
            Next failure
          </Step>
        </>
      )}
      <span>
        {position > 0 ? `Failure ${position} of ${stops.length}` : counted(stops.length, "failure")} in{" "}
        <Link href={trialSetPath(setId)}>{fix ? `fix ${number}: ${fix.title}` : "this trial set"}</Link>
      </span>
    </nav>
  );
}

interface StepProps {
  path: string | undefined;
  shortcut: string;
  children: string;
}

function Step({ path, shortcut, children }: StepProps): ReactNode {
  const content = (
    <>
      {children} <kbd aria-hidden>{shortcut}</kbd>
    </>
  );
  return path ? (
    <Link href={path} className="button" aria-keyshortcuts={shortcut}>
      {content}
    </Link>
  ) : (
    <button type="button" disabled>
      {content}
    </button>
  );
}

function useKey(key: string, path: string | undefined): void {
  const [, navigate] = useLocation();
  useEffect(() => {
    if (!path) return;
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key === key && isShortcut(event)) navigate(path);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [key, path, navigate]);
}
