import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useCallback } from "react";
import { Link, useLocation, useSearch } from "wouter";
import type { Note } from "../../core/protocol/evidence.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { Run } from "../../core/protocol/run.ts";
import { diffPath, fixIn, runPath } from "../../core/protocol/site-paths.ts";
import type { Diagnosis, EvidenceExport } from "../../sdk/wire.ts";
import { clearQueryCache, lab, queries, reportQuery } from "../api.ts";
import { ActionButton } from "../components/controls.tsx";
import { ErrorNote, Loaded } from "../components/loaded.tsx";
import { saveJson } from "../components/save-json.ts";
import { FailureSteps } from "../run/failure-steps.tsx";
import { ForksCard } from "../run/forks.tsx";
import { RunReview } from "../run/review.tsx";
import { type CheckedEvidence, checkSeal } from "../run/seal.tsx";

const ACTIVE_REFRESH_MS = 2000;

type Review = NonNullable<EvidenceExport["review"]>;

export function RunPage({ id, action }: { id: string; action: number | null }): ReactNode {
  const fix = fixIn(useSearch());
  const pathTo = useCallback((sequence: number) => runPath(id, sequence, fix), [id, fix]);
  const queryKey = ["run", id];
  const query = useQuery({
    queryKey,
    queryFn: async () => checkSeal(await lab.review(id)),
    refetchInterval: ({ state }) => state.data?.evidence.run.status === "active" && ACTIVE_REFRESH_MS,
    refetchOnWindowFocus: false,
    // Structural sharing compares each reply with the previous one, which costs more than it saves on a long trace.
    structuralSharing: false,
  });
  const changeReview = (change: (review: Review) => Partial<Review>) =>
    queries.setQueryData<CheckedEvidence>(
      queryKey,
      (old) => old && { ...old, evidence: withReview(old.evidence, change) },
    );
  const onNotes = (change: (notes: Note[]) => Note[]) => changeReview(({ notes }) => ({ notes: change(notes) }));
  const onDiagnosis = (diagnosis: Diagnosis) => changeReview(() => ({ diagnosis }));

  return (
    <Loaded query={query}>
      {(checked) => (
        <RunReview
          {...checked}
          action={action}
          pathTo={pathTo}
          steps={
            checked.evidence.run.trial_set_id && (
              <Steps setId={checked.evidence.run.trial_set_id} runId={id} fix={fix} />
            )
          }
          onNotes={onNotes}
          onDiagnosis={onDiagnosis}
          forks={checked.evidence.run.status !== "active" && <Forks run={checked.evidence.run} />}
        >
          <RunButtons run={checked.evidence.run} />
        </RunReview>
      )}
    </Loaded>
  );
}

function withReview(
  { review, ...evidence }: EvidenceExport,
  change: (review: Review) => Partial<Review>,
): EvidenceExport {
  return { ...evidence, review: review && { ...review, ...change(review) } };
}

function Steps(props: { setId: string; runId: string; fix: number | null }): ReactNode {
  const report = useQuery(reportQuery(props.setId)).data?.report;
  // The row keeps its height while the report loads, so that the page does not jump.
  return report ? <FailureSteps report={report} {...props} /> : <div className="failure-steps" />;
}

function Forks({ run }: { run: Run }): ReactNode {
  const { data = [], error } = useQuery({
    queryKey: ["runs", "forks", run.id],
    queryFn: () => allForksOf(run.id),
    refetchInterval: ({ state }) => (state.data?.some(({ status }) => status === "active") ? ACTIVE_REFRESH_MS : false),
  });
  return (
    <>
      <ErrorNote error={error && new Error(`The run's forks could not be loaded. ${error.message}`)} />
      <ForksCard forks={data} actionCount={run.action_count} />
    </>
  );
}

/** Every page is loaded, since a count of wins over some of the forks would mislead. */
async function allForksOf(id: string, cursor?: string): Promise<Run[]> {
  const { runs, next_cursor } = await lab.listRuns({ fork_of: id, limit: LIMITS.pageSize, cursor });
  return next_cursor ? [...runs, ...(await allForksOf(id, next_cursor))] : runs;
}

function RunButtons({ run }: { run: Run }): ReactNode {
  const [, navigate] = useLocation();
  const ended = run.status !== "active";
  const leave = () => {
    navigate("/runs", { replace: true });
    clearQueryCache();
  };
  return (
    <>
      {ended && run.fork_of && (
        <Link href={diffPath(run.fork_of.run_id, run.id)} className="button">
          Align with its parent
        </Link>
      )}
      {run.outcome.passed === false && run.trial_set_id && <PassingTrialLink run={run} setId={run.trial_set_id} />}
      <ActionButton act={async () => saveJson(`${run.id}.json`, await lab.review(run.id))}>Export</ActionButton>
      {ended && !run.trial_set_id && (
        <ActionButton
          question="Delete this run for good, with its notes and forks?"
          act={() => lab.deleteRun(run.id)}
          onDone={leave}
        >
          Delete
        </ActionButton>
      )}
    </>
  );
}

function PassingTrialLink({ run, setId }: { run: Run; setId: string }): ReactNode {
  const task = useQuery(reportQuery(setId)).data?.report.tasks.find(({ task_id }) => task_id === run.task_id);
  const passing = task?.trials.find(({ verdict }) => verdict === "passed")?.run_id;
  return (
    passing && (
      <Link href={diffPath(passing, run.id)} className="button">
        Align with a passing trial
      </Link>
    )
  );
}
