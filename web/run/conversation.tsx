import { memo, type ReactNode } from "react";
import { recordedOutputOf } from "../../core/protocol/action.ts";
import type { Run } from "../../core/protocol/run.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { describeAction } from "../../sdk/wire.ts";
import { PLAYERS } from "./players.ts";
import { useScrollToSelected } from "./reveal.ts";

interface Props {
  run: Run;
  actions: RecordedAction[];
  diagnosis?: Diagnosis | null;
  selected: number;
  select(sequence: number): void;
}

export function Conversation({ run, actions, diagnosis, selected, select }: Props): ReactNode {
  const faults = new Map(diagnosis?.injected_faults?.map((fault) => [fault.action_sequence, fault.kind]));
  return (
    <section aria-label="Conversation">
      <ol className="conversation" ref={useScrollToSelected(selected)}>
        {actions.map((action) => (
          <Turn
            key={action.action_sequence}
            action={action}
            recorded={recordedOutputOf(run, action.request)}
            fault={faults.get(action.action_sequence)}
            current={action.action_sequence === selected}
            select={select}
          />
        ))}
      </ol>
    </section>
  );
}

interface TurnProps extends Pick<Props, "select"> {
  action: RecordedAction;
  recorded: string | undefined;
  /** The kind of fault that was injected here. */
  fault: string | undefined;
  current: boolean;
}

const Turn = memo(({ action, recorded, fault, current, select }: TurnProps) => {
  const { action_sequence, actor, request, response } = action;
  const speaker = actor === "user" ? "Customer" : "Agent";
  const isMessage = request.action === "respond" && response.ok;
  const output = response.ok ? response.result.output : (response.failure.details.output ?? response.failure.message);
  return (
    <li className={`${actor} ${isMessage ? "said" : "called"}`} data-selected={current}>
      <button type="button" aria-label={`Select action ${action_sequence}`} onClick={() => select(action_sequence)}>
        {action_sequence}
      </button>
      {isMessage ? (
        <p className="prose">
          <strong>{speaker}</strong> {String(request.content)}
        </p>
      ) : (
        <details>
          <summary>
            {actor !== "agent" && <span className="badge">{PLAYERS[actor]}</span>}
            {fault && (
              <span className="badge">
                {fault === "injection" ? "injected instruction" : `injected ${fault.replaceAll("_", " ")}`}
              </span>
            )}
            {!response.ok && !fault && <span className="badge failed">refused</span>}
            {recorded !== undefined && <span className="badge">replay differs</span>}{" "}
            <code>{describeAction(request)}</code>
          </summary>
          <pre>
            {recorded ?? (typeof output === "string" ? output : JSON.stringify(output ?? request.verdicts, null, 2))}
          </pre>
        </details>
      )}
    </li>
  );
});
