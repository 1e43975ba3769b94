import type { ReactNode } from "react";
import { describeAction } from "../../protocol/action.ts";
import type { RecordedAction } from "../../protocol/trace.ts";
import { ActionLink } from "./action-link.tsx";

interface Props {
  runId: string;
  actions: RecordedAction[];
  selected: number;
}

export function ConversationCard({ runId, actions, selected }: Props): ReactNode {
  return (
    <section className="card stack" aria-label="Conversation">
      <h2>Conversation</h2>
      <ol className="conversation">
        {actions.map((action) => (
          <li key={action.action_sequence} className={action.actor} data-selected={action.action_sequence === selected}>
            <ActionLink runId={runId} sequence={action.action_sequence} />
            <Turn action={action} />
          </li>
        ))}
      </ol>
    </section>
  );
}

function Turn({ action: { actor, request, response } }: { action: RecordedAction }): ReactNode {
  if (request.action === "respond" && response.ok) {
    return (
      <>
        <strong>{actor === "user" ? "Customer" : "Agent"}</strong>
        <p className="prose">{String(request.content)}</p>
      </>
    );
  }
  const output = response.ok ? response.result.output : (response.failure.details.output ?? response.failure.message);
  return (
    <>
      <span className={response.ok ? "badge" : "badge failed"}>{response.ok ? "call" : "refused"}</span>
      <details>
        <summary className="mono">{describeAction(request)}</summary>
        <pre>{String(output)}</pre>
      </details>
    </>
  );
}
