import type { ReactNode } from "react";
import type { ActionResponse } from "../../core/protocol/action.ts";
import type { Change, Finding } from "../../core/protocol/diagnosis.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { describeAction } from "../../sdk/wire.ts";
import { Facts, Time } from "../components/labels.tsx";
import { Changes } from "./changes.tsx";
import { PLAYERS } from "./players.ts";
import type { Remark } from "./remarks.ts";
import { sceneOf } from "./tavern-scene.ts";

interface Props {
  action: RecordedAction;
  /** The annotations and review notes on this action. */
  remarks: Remark[];
  findings: Finding[];
  /** The action's changes to the database. It is undefined if the scenario has none or the run has no diagnosis. */
  changes: Change[] | undefined;
  /** The command that forks the run at this action, if it can be forked here. */
  fork: ReactNode;
}

export function ActionDetail({ action, remarks, findings, changes, fork }: Props): ReactNode {
  const { action_sequence, actor, request, response, outcome } = action;
  const prose = (text: unknown) => typeof text === "string" && text !== "" && <span className="prose">{text}</span>;
  const codes = [...new Set(findings.map(({ code }) => code))];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the pane to scroll it
    <section className="pane detail stack" aria-label="Selected action" tabIndex={0}>
      <h2>
        Action {action_sequence}: <span className="mono">{describeAction(request)}</span>
      </h2>
      <Facts
        rows={[
          ["On offer", request.choice !== undefined && <DialogueChoices action={action} />],
          [`The ${PLAYERS[actor]}`, prose(request.content)],
          ["Reasoning", prose(request.reasoning)],
          [response.ok ? "Result" : "Refused", <Response key="response" response={response} />],
          ["Changed", <Changes key="changes" action={action} changes={changes} />],
          [
            "Ending",
            outcome.reason && (
              <>
                <code>{outcome.reason}</code> {outcome.failure?.message}
              </>
            ),
          ],
          ["Findings", codes.length > 0 && <code>{codes.join(", ")}</code>],
          [
            "Notes",
            remarks.length > 0 &&
              remarks.map(({ id, label, note }) => (
                <p key={id} className="prose">
                  <strong>{label}</strong> {note}
                </p>
              )),
          ],
          [
            "Request",
            <code key="request" className="prose">
              {action.request_json}
            </code>,
          ],
          ["Fork from here", fork],
        ]}
      />
      <details>
        <summary>
          The whole observations, at <Time at={action.occurred_at} />
        </summary>
        <div className="columns">
          <pre>Before {JSON.stringify(action.before_observation, null, 2)}</pre>
          <pre>After {JSON.stringify(action.after_observation, null, 2)}</pre>
        </div>
      </details>
    </section>
  );
}

/** Shows the dialogue line that the agent was answering, with its choice highlighted. */
function DialogueChoices({ action: { before_observation, request } }: { action: RecordedAction }): ReactNode {
  const dialogue = sceneOf(before_observation)?.dialogue;
  if (!dialogue) return "Nobody was waiting for a reply.";
  return (
    <>
      {dialogue.text}
      <ol>
        {dialogue.choices.map(({ choice, text }) => (
          <li key={choice}>{choice === request.choice ? <mark>{text}</mark> : text}</li>
        ))}
      </ol>
    </>
  );
}

function Response({ response }: { response: ActionResponse }): ReactNode {
  if (response.ok) {
    const { text } = response.result;
    return typeof text === "string" ? text : <code className="prose">{JSON.stringify(response.result)}</code>;
  }
  const { category, code, message } = response.failure;
  return (
    <>
      <code>{`${category}: ${code}`}</code> {message}
    </>
  );
}
