import type { ReactNode } from "react";
import { type ActionResponse, outputOf } from "../../core/protocol/action.ts";
import type { Change, Finding } from "../../core/protocol/diagnosis.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { LogContext } from "../../scenarios/logs/wire.ts";
import { describeAction } from "../../sdk/wire.ts";
import { Facts, Time } from "../components/labels.tsx";
import { Changes } from "./changes.tsx";
import { MarkedChanges } from "./marked-changes.tsx";
import { PLAYERS } from "./players.ts";
import { sceneOf } from "./tavern-scene.ts";

interface Props {
  action: RecordedAction;
  /** In an imported run, the output that the player really saw, if the replay gives another. */
  recorded: string | undefined;
  /** The annotations and review notes on this action. */
  remarks: { id: string; label: string; note: string }[];
  findings: Finding[];
  /** The action's changes to the database. It is undefined if the scenario has none or the run has no diagnosis. */
  changes: Change[] | undefined;
  /** The command that forks the run at this action, if it can be forked here. */
  fork: ReactNode;
  /** False in a log, where nobody can say what an action changed. */
  hasWorld: boolean;
}

export function ActionDetail({ action, recorded, remarks, findings, changes, fork, hasWorld }: Props): ReactNode {
  const { action_sequence, actor, request, response, outcome } = action;
  const prose = (text: unknown) => typeof text === "string" && text !== "" && <span className="prose">{text}</span>;
  const isMessage = request.action === "respond" && response.ok;
  const output = response.ok && response.result.output;
  const codes = [...new Set(findings.map(({ code }) => code))];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the pane to scroll it
    <section className="pane detail stack" aria-label="Selected action" tabIndex={0}>
      <h2>
        Action {action_sequence}: <span className="mono">{isMessage ? "respond" : describeAction(request)}</span>{" "}
        {!isMessage && actor !== "agent" && <span className="badge">{PLAYERS[actor]}</span>}
      </h2>
      <Facts
        rows={[
          ["On offer", request.choice !== undefined && <DialogueChoices action={action} />],
          [
            "Also in the log",
            LogContext.safeParse(request.context).data?.map(({ role, content, source_index }) => (
              <details key={`${source_index} ${content}`}>
                <summary>
                  Message {source_index}, with the role {role}
                </summary>
                <pre>{content}</pre>
              </details>
            )),
          ],
          [`The ${PLAYERS[actor]}`, prose(request.content)],
          ["Reasoning", prose(request.reasoning)],
          [
            response.ok ? "Result" : "Refused",
            !isMessage && typeof output !== "string" && <Response response={response} />,
          ],
          ["Changed", hasWorld && <Changes key="changes" action={action} changes={changes} />],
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
            "As recorded",
            recorded !== undefined && <MarkedChanges key="recorded" text={recorded} other={outputOf(response)} />,
          ],
          [
            recorded === undefined ? "Output" : "As replayed",
            typeof output === "string" && <MarkedChanges key="output" text={output} other={recorded ?? output} />,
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
