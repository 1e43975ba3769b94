import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { isBuiltIn, SAMPLE_NOTICE } from "../../protocol/dataset.ts";
import { type Diagnosis, decisiveAction } from "../../protocol/diagnosis.ts";
import type { Evidence } from "../../protocol/evidence.ts";
import { actionsOf, entriesOf } from "../../protocol/trace.ts";
import { counted } from "../../protocol/wording.ts";
import { lab } from "../api.ts";
import { Verdict } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { ActionDetail } from "../run/action-detail.tsx";
import { ConversationCard } from "../run/conversation.tsx";
import { DiagnosisCard } from "../run/diagnosis.tsx";
import { FindingsCard } from "../run/findings.tsx";
import { GradingCard } from "../run/grading.tsx";
import { ProvenanceCard } from "../run/provenance.tsx";
import { SealBadge, SealCard } from "../run/seal.tsx";
import { Timeline } from "../run/timeline.tsx";

const ACTIVE_REFRESH_MS = 3000;

export function RunPage({ id, action }: { id: string; action: number | null }): ReactNode {
  const evidence = useQuery({
    queryKey: ["evidence", id],
    queryFn: () => lab.evidence(id),
    refetchInterval: ({ state }) => state.data?.run.status === "active" && ACTIVE_REFRESH_MS,
    refetchOnWindowFocus: false,
  });
  const seal = evidence.data?.integrity.status;
  const diagnosis = useQuery({
    queryKey: ["diagnosis", id],
    queryFn: () => lab.diagnosis(id),
    enabled: seal === "verified",
  });

  return (
    <Loaded query={evidence}>
      {(data) => (
        <div className="stack">
          <title>{`${id} · TavernBench`}</title>
          <Heading evidence={data} />
          {seal === "failed" && (
            <p className="error" role="alert">
              The seal failed: what is stored is not what was sealed. Do not rely on anything below.
            </p>
          )}
          {seal === "active_unsealed" && (
            <p className="muted">The run is active. It is sealed and diagnosed when it ends.</p>
          )}
          {seal === "verified" && (
            <Loaded query={diagnosis}>{(found) => <DiagnosisCard runId={id} diagnosis={found} />}</Loaded>
          )}
          {!diagnosis.isLoading && (
            <Actions evidence={data} diagnosis={seal === "verified" ? diagnosis.data : undefined} action={action} />
          )}
          <div className="columns">
            <ProvenanceCard run={data.run} />
            <SealCard evidence={data} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Heading({ evidence: { run, integrity } }: { evidence: Evidence }): ReactNode {
  const { dataset, user, max_actions } = run.deterministic_inputs;
  const facts = [
    run.agent_metadata.agent_name,
    run.scenario.id,
    dataset && `task ${run.task_id}`,
    isBuiltIn(dataset) && SAMPLE_NOTICE,
    user && `${user.kind} user`,
    run.outcome.reason,
    // The limit counts only the agent's own.
    user ? counted(run.action_count, "action") : `${run.action_count} of ${max_actions} actions`,
  ];
  return (
    <header className="run-heading">
      <Verdict outcome={run.outcome} />
      <h1 className="mono">{run.id}</h1>
      <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
      <SealBadge status={integrity.status} />
    </header>
  );
}

interface ActionsProps {
  evidence: Evidence;
  diagnosis: Diagnosis | undefined;
  action: number | null;
}

/** With no action in the URL, it opens on the decisive one, or else the last. */
function Actions({ evidence: { run, trace }, diagnosis, action }: ActionsProps): ReactNode {
  const actions = useMemo(() => actionsOf(trace), [trace]);
  const annotations = useMemo(() => entriesOf(trace, "annotation"), [trace]);
  if (actions.length === 0) {
    return (
      <p className="card muted">
        {trace.length === 0 ? "The stored trace cannot be read." : "The run has no actions."}
      </p>
    );
  }

  const sequence = action ?? (diagnosis && decisiveAction(diagnosis)) ?? actions.length;
  const selected = actions[sequence - 1];
  return (
    <>
      <div className="workbench card">
        <Timeline
          runId={run.id}
          actions={actions}
          annotations={annotations}
          diagnosis={diagnosis}
          selected={sequence}
        />
        {selected ? (
          <ActionDetail
            forkFrom={diagnosis && selected.actor === "agent" ? run.id : null}
            action={selected}
            annotations={annotations.filter(({ payload }) => payload.action_sequence === sequence)}
          />
        ) : (
          <p className="detail muted">The run has no action {sequence}.</p>
        )}
      </div>
      {diagnosis && <GradingCard runId={run.id} diagnosis={diagnosis} />}
      {diagnosis && <FindingsCard runId={run.id} diagnosis={diagnosis} />}
      {run.deterministic_inputs.user && <ConversationCard runId={run.id} actions={actions} selected={sequence} />}
    </>
  );
}
