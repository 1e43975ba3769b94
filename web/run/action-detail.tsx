import type { ReactNode } from "react";
import { type ActionResponse, describeAction } from "../../protocol/action.ts";
import type { EntryOf, RecordedAction } from "../../protocol/trace.ts";
import { Facts, Time } from "../components/labels.tsx";
import { Scene } from "./scene.tsx";

interface Props {
  /** The id of the run, if it can be forked at this action. */
  forkFrom: string | null;
  action: RecordedAction;
  annotations: EntryOf<"annotation">[];
}

export function ActionDetail({ forkFrom, action, annotations }: Props): ReactNode {
  const { action_sequence, request, response, outcome } = action;
  return (
    <section className="detail stack" aria-label="Selected action">
      <h2>
        Action {action_sequence}: <span className="mono">{describeAction(request)}</span>
      </h2>
      <Facts
        rows={[
          [
            action.actor === "user" ? "The customer" : "The agent",
            typeof request.content === "string" && <span className="prose">{request.content}</span>,
          ],
          ["Reasoning", typeof request.reasoning === "string" && <span className="prose">{request.reasoning}</span>],
          [
            response.ok ? "Result" : "Refused",
            !(response.ok && request.action === "respond") && <Response key="response" response={response} />,
          ],
          [
            "Ending",
            outcome.reason && (
              <>
                <code>{outcome.reason}</code> {outcome.failure?.message}
              </>
            ),
          ],
          [
            "Annotations",
            annotations.length > 0 &&
              annotations.map(({ sequence, payload }) => (
                <p key={sequence} className="prose">
                  <strong>{payload.label}</strong> {payload.note}
                </p>
              )),
          ],
          [
            "Sent",
            <code key="request" className="prose">
              {action.request_json}
            </code>,
          ],
          ["At", <Time key="time" at={action.occurred_at} />],
          [
            "Fork from here",
            forkFrom && <code className="select-all">{`tavernbench fork ${forkFrom} --at ${action_sequence}`}</code>,
          ],
        ]}
      />
      <div className="columns">
        <Scene title="Before" observation={action.before_observation} />
        <Scene title="After" observation={action.after_observation} />
      </div>
    </section>
  );
}

function Response({ response }: { response: ActionResponse }): ReactNode {
  if (response.ok) {
    const { text, output } = response.result;
    return typeof text === "string" ? (
      text
    ) : (
      <code className="prose">{typeof output === "string" ? output : JSON.stringify(response.result)}</code>
    );
  }
  const { category, code, message } = response.failure;
  return (
    <>
      <code>{`${category}: ${code}`}</code> {message}
    </>
  );
}
