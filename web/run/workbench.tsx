import { type ReactNode, useMemo } from "react";
import { recordedOutputOf } from "../../core/protocol/action.ts";
import { entriesOf, type RecordedAction } from "../../core/protocol/trace.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import type { Diagnosis, EvidenceExport } from "../../sdk/wire.ts";
import { ForkCommand } from "../commands/fork-command.tsx";
import { ActionDetail } from "./action-detail.tsx";
import { panesIn } from "./panes.tsx";
import { Timeline } from "./timeline.tsx";

interface Props {
  evidence: EvidenceExport;
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
  canFork: boolean;
}

/** One selection drives three panes: the timeline, the selected action's detail, and the scenario's own view. */
export function Workbench({
  evidence: { run, trace, review },
  actions,
  diagnosis,
  selected,
  select,
  canFork,
}: Props): ReactNode {
  const notes = review?.notes;
  const remarks = useMemo(
    () => [
      ...entriesOf(trace, "annotation").map(({ sequence, payload }) => ({ id: String(sequence), ...payload })),
      ...(notes ?? []),
    ],
    [trace, notes],
  );
  const paneProps = { run, actions, diagnosis, selected, select };
  const stacked = panesIn("stacked", paneProps);
  const action = actions[selected - 1];
  const atSelected = ({ action_sequence }: { action_sequence: number | null }) => action_sequence === selected;

  return (
    <div className="workbench card">
      {panesIn("above", paneProps)}
      <Timeline actions={actions} remarks={remarks} diagnosis={diagnosis} selected={selected} select={select} />
      {action ? (
        <ActionDetail
          action={action}
          recorded={recordedOutputOf(run, action.request)}
          remarks={remarks.filter(atSelected)}
          findings={diagnosis?.findings.filter(atSelected) ?? []}
          changes={diagnosis?.changes?.filter(atSelected)}
          hasWorld={run.scenario.id !== LOG_SCENARIO}
          fork={
            canFork &&
            action.actor === "agent" &&
            run.scenario.id !== LOG_SCENARIO && <ForkCommand run={run} sequence={selected} />
          }
        />
      ) : (
        <p className="pane muted">The run has no action {selected}.</p>
      )}
      {panesIn("beside", paneProps)}
      {stacked.length > 0 && <div className="world service">{stacked}</div>}
    </div>
  );
}
