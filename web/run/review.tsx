import { type ReactNode, useMemo, useState } from "react";
import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { decisiveAction, type Quote } from "../../core/protocol/diagnosis.ts";
import { NOT_GRADED } from "../../core/protocol/outcome.ts";
import type { Run } from "../../core/protocol/run.ts";
import { actionsOf, entriesOf } from "../../core/protocol/trace.ts";
import { clipped, counted } from "../../core/protocol/wording.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import { SAMPLE_NOTICE } from "../../scenarios/tau/wire.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { FileVerdict, Marks, PageTitle, Verdict } from "../components/labels.tsx";
import { onDemand } from "../components/on-demand.tsx";
import { scenarioNameOf } from "../components/scenario-name.ts";
import { ActionPath } from "./action-link.tsx";
import { BriefingCard } from "./briefing.tsx";
import { CrashCard } from "./crash.tsx";
import { DiagnosisCard } from "./diagnosis.tsx";
import { FindingsCard } from "./findings.tsx";
import { LabelControls, type OnDiagnosis } from "./label.tsx";
import { NotesCard, type OnNotes } from "./notes.tsx";
import { panesIn } from "./panes.tsx";
import { ProvenanceCard } from "./provenance.tsx";
import { ShowQuote } from "./quotes.tsx";
import { type CheckedEvidence, SealBadge, SealCard } from "./seal.tsx";
import { useSelection } from "./selection.ts";
import { IsUnchecked, UncheckedBadge } from "./unchecked.tsx";
import { Workbench } from "./workbench.tsx";

const UPSTREAM_ID_CHARS = 40;

/** It brings the Markdown parser, which no other page needs. */
const Reader = onDemand(async () => (await import("../conversation/reader.tsx")).Reader);
const BisectionCard = onDemand(async () => (await import("./bisection.tsx")).BisectionCard);

interface Props extends CheckedEvidence {
  /** The action number from the URL. If it is null, the page opens on the decisive action, or else on the last. */
  action: number | null;
  /** Returns the URL of this page with the given action selected. */
  pathTo(sequence: number): string;
  /** Applies a change to the run's notes. It is absent for an opened file, which is read-only. */
  onNotes?: OnNotes;
  /** Takes the diagnosis after its label has changed. It is absent for an opened file. */
  onDiagnosis?: OnDiagnosis;
  /** The list of the run's forks, which an opened file does not have. */
  forks?: ReactNode;
  /** The links to the other failures of the run's trial set. */
  steps?: ReactNode;
  /** True for a file of one run, whose parent and trial set have no page to link to. */
  standsAlone?: boolean;
  /** The buttons to show in the page's heading. */
  children: ReactNode;
}

/** Shows a run for review, whether it is stored in the lab or was opened from an exported file. */
export function RunReview(props: Props): ReactNode {
  const { evidence, seal, action, pathTo, onNotes, onDiagnosis, forks, steps, standsAlone = false, children } = props;
  const { run, trace, review } = evidence;
  const diagnosis = diagnosisOf(props);
  const actions = useMemo(() => actionsOf(trace), [trace]);
  const [selected, select] = useSelection(action ?? openingAction(props), pathTo);
  const [quote, showQuote] = useState<Quote | null>(null);
  const selectedAction = actions[selected - 1] ? selected : null;
  const inLab = onNotes !== undefined;
  const isConversation = run.deterministic_inputs.user !== undefined;
  const canFork = inLab && seal.status === "verified" && run.scenario.id !== LOG_SCENARIO;
  const workbench = { evidence, actions, diagnosis, selected, select, canFork };
  const verdicts = (
    <>
      {diagnosis && (
        <DiagnosisCard diagnosis={diagnosis}>
          {onDiagnosis && diagnosis.verdict === "failed" && (
            <LabelControls run={run} diagnosis={diagnosis} selected={selectedAction} onDiagnosis={onDiagnosis} />
          )}
        </DiagnosisCard>
      )}
      {seal.status === "verified" && !diagnosis && (
        <p className="card muted">
          {inLab ? "The lab could not diagnose this run." : "The file holds no diagnosis that can be read."}
        </p>
      )}
      <CrashCard outcome={run.outcome} />
      {diagnosis?.bisection && (
        <BisectionCard bisection={diagnosis.bisection} actionCount={actions.length} selected={selected} />
      )}
    </>
  );

  return (
    <ActionPath value={pathTo}>
      <ShowQuote value={showQuote}>
        <IsUnchecked value={!inLab}>
          <div className="stack">
            <PageTitle>{run.id}</PageTitle>
            <header className="heading">
              <Verdict outcome={run.outcome} />
              <h1 className="mono">{run.id}</h1>
              <Marks of={run} />
              <FileVerdict run={run} />
              {!inLab && <span className="badge mark">from a file</span>}
              <SealBadge seal={seal} />
              {diagnosis && <UncheckedBadge>Diagnosis unchecked</UncheckedBadge>}
              <span className="muted run-facts">{factsOf(run)}</span>
              <span className="inline">{children}</span>
            </header>
            {steps}
            {seal.status === "failed" && (
              <p className="error" role="alert">
                The seal failed: {seal.reason}. Do not rely on anything below.
              </p>
            )}
            {seal.status === "active_unsealed" && (
              <p className="muted">
                {inLab
                  ? "The run is active, and this page follows it."
                  : "The run was still active when it was exported, so nothing in this file can be checked."}{" "}
                It is sealed and diagnosed when it ends.
              </p>
            )}
            {isConversation && actions.length > 0 ? (
              <Reader {...workbench}>{verdicts}</Reader>
            ) : (
              <>
                {verdicts}
                {actions.length > 0 ? (
                  <Workbench {...workbench} />
                ) : (
                  trace.length > 0 && <p className="card muted">The run has no actions.</p>
                )}
              </>
            )}
            {forks}
            {panesIn("below", { run, actions, diagnosis, selected, select })}
            {diagnosis && <FindingsCard diagnosis={diagnosis} />}
            <BriefingCard trace={trace} quote={quote} />
            {review && <NotesCard run={run} notes={review.notes} selected={selectedAction} onNotes={onNotes} />}
            <div className="columns">
              <ProvenanceCard run={run} hasLinks={!standsAlone} />
              <SealCard evidence={evidence} seal={seal} />
            </div>
          </div>
        </IsUnchecked>
      </ShowQuote>
    </ActionPath>
  );
}

function diagnosisOf({ evidence, seal }: CheckedEvidence): Diagnosis | undefined {
  return (seal.status === "verified" && evidence.review?.diagnosis) || undefined;
}

/** The decisive action, or else the last. */
export function openingAction(checked: CheckedEvidence): number {
  const { run, trace } = checked.evidence;
  const diagnosis = diagnosisOf(checked);
  return (diagnosis && firstToSee(run, diagnosis)) ?? entriesOf(trace, "action_result").length;
}

/** A log's run has no decisive action, so it opens at its first finding. */
function firstToSee({ outcome }: Run, diagnosis: Diagnosis): number | null | undefined {
  return outcome.reason === NOT_GRADED ? diagnosis.findings[0]?.action_sequence : decisiveAction(diagnosis);
}

function factsOf(run: Run): string {
  const { dataset, user, max_actions } = run.deterministic_inputs;
  const facts = [
    // An import that names no model has its origin for a name, which a badge already shows.
    !(run.origin === "import" && run.agent_metadata.agent_name === "imported") && run.agent_metadata.agent_name,
    scenarioNameOf(run),
    dataset && `task ${run.task_id}`,
    // In telecom it lists every fault. The provenance has all of it.
    run.upstream_task_id && clipped(run.upstream_task_id, UPSTREAM_ID_CHARS),
    isBuiltIn(dataset) && SAMPLE_NOTICE,
    user && `${user.kind} user`,
    run.outcome.reason !== NOT_GRADED && run.outcome.reason,
    // The limit counts only the agent's actions, so it is not shown beside a count that includes the user's.
    user ? counted(run.action_count, "action") : `${run.action_count} of ${max_actions} actions`,
  ];
  return facts.filter(Boolean).join(" · ");
}
