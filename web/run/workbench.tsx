import type { ReactNode } from "react";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis, EvidenceExport } from "../../sdk/wire.ts";
import { ForkCommand } from "../commands/fork-command.tsx";
import { ActionDetail } from "./action-detail.tsx";
import { panesIn } from "./panes.tsx";
import { useRemarks } from "./remarks.ts";
import { Timeline } from "./timeline.tsx";

export interface WorkbenchProps {
  evidence: EvidenceExport;
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
  canFork: boolean;
}

/** One selection drives three panes: the timeline, the selected action's detail, and the scenario's own view. */
export function Workbench({ evidence, actions, diagnosis, selected, select, canFork }: WorkbenchProps): ReactNode {
  const { run } = evidence;
  const remarks = useRemarks(evidence);
  const paneProps = { run, actions, diagnosis, selected, select };
  const action = actions[selected - 1];
  const atSelected = ({ action_sequence }: { action_sequence: number | null }) => action_sequence === selected;

  return (
    <div className="workbench card">
      {panesIn("above", paneProps)}
      <Timeline actions={actions} remarks={remarks} diagnosis={diagnosis} selected={selected} select={select} />
      {action ? (
        <ActionDetail
          action={action}
          remarks={remarks.filter(atSelected)}
          findings={diagnosis?.findings.filter(atSelected) ?? []}
          changes={diagnosis?.changes?.filter(atSelected)}
          fork={canFork && action.actor === "agent" && <ForkCommand run={run} sequence={selected} />}
        />
      ) : (
        <p className="pane muted">The run has no action {selected}.</p>
      )}
      {panesIn("beside", paneProps)}
    </div>
  );
}
