import type { ReactNode } from "react";
import type { ActionResponse } from "../../core/protocol/action.ts";
import type { Change, Finding } from "../../core/protocol/diagnosis.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { describeAction } from "../../sdk/wire.ts";
import { Copyable } from "../components/controls.tsx";
import { Facts, Time } from "../components/labels.tsx";
import { Changes } from "./changes.tsx";
import { PLAYERS } from "./players.ts";
import { sceneOf } from "./tavern-scene.ts";

interface Props {
  action: RecordedAction;
  /** Annotations and review notes. */
  remarks: { id: string; label: string; note: string }[];
  findings: Finding[];
  /** To the database, where the scenario has one and the run has been diagnosed. */
  changes: Change[] | undefined;
  fork: string | null;
}

export function ActionDetail({ action, remarks, findings, changes, fork }: Props): ReactNode {
  const { action_sequence, actor, request, response, outcome } = action;
  const prose = (text: unknown) => typeof text === "string" && text !== "" && <span className="prose">{text}</span>;
  const spoken = request.action === "respond" && response.ok;
  const output = response.ok && response.result.output;
  const codes = [...new Set(findings.map(({ code }) => code))];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className="pane detail stack" aria-label="Selected action" tabIndex={0}>
      <h2>
        Action {action_sequence}: <span className="mono">{spoken ? "respond" : describeAction(request)}</span>{" "}
        {!spoken && actor !== "agent" && <span className="badge">{PLAYERS[actor]}</span>}
      </h2>
      <Facts
        rows={[
          ["On offer", request.choice !== undefined && <Offer action={action} />],
          [`The ${PLAYERS[actor]}`, prose(request.content)],
          ["Reasoning", prose(request.reasoning)],
          [
            response.ok ? "Result" : "Refused",
            !spoken && typeof output !== "string" && <Response response={response} />,
          ],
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
          ["Output", typeof output === "string" && <code className="prose">{output}</code>],
          [
            "Request",
            <code key="request" className="prose">
              {action.request_json}
            </code>,
          ],
          ["Fork from here", fork && <Copyable text={fork} />],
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

/** The line that the agent was answering, with its choice marked. */
function Offer({ action: { before_observation, request } }: { action: RecordedAction }): ReactNode {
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
