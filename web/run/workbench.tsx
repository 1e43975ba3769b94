import { type ReactNode, useMemo } from "react";
import { entriesOf, type RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis, EvidenceExport } from "../../sdk/wire.ts";
import { ActionDetail } from "./action-detail.tsx";
import { Conversation } from "./conversation.tsx";
import { forkCommand } from "./fork-command.ts";
import { Phone } from "./phone.tsx";
import { Scrubber } from "./scrubber.tsx";
import { TavernMap } from "./tavern-map.tsx";
import { scenesOf } from "./tavern-scene.ts";
import { Timeline } from "./timeline.tsx";

interface Props {
  evidence: EvidenceExport;
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
  canFork: boolean;
}

/** One selection drives three panes: the actions, the selected one, and the world around it. */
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
  const scenes = useMemo(() => scenesOf(actions), [actions]);
  const action = actions[selected - 1];
  const atSelected = ({ action_sequence }: { action_sequence: number | null }) => action_sequence === selected;

  return (
    <div className="workbench card">
      {scenes && <Scrubber {...{ diagnosis, selected, select }} count={actions.length} />}
      <Timeline {...{ actions, remarks, diagnosis, selected, select }} />
      {action ? (
        <ActionDetail
          action={action}
          remarks={remarks.filter(atSelected)}
          findings={diagnosis?.findings.filter(atSelected) ?? []}
          changes={diagnosis?.changes?.filter(atSelected)}
          fork={canFork && action.actor === "agent" ? forkCommand(run, selected) : null}
        />
      ) : (
        <p className="pane muted">The run has no action {selected}.</p>
      )}
      {scenes && <TavernMap scenes={scenes} selected={selected} lostAt={diagnosis?.first_damage?.action_sequence} />}
      {run.deterministic_inputs.user && (
        <div className="world service">
          {diagnosis?.phone && <Phone states={diagnosis.phone} selected={selected} />}
          <Conversation actions={actions} selected={selected} select={select} />
        </div>
      )}
    </div>
  );
}
