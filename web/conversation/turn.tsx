import { memo, type ReactNode, use, useMemo } from "react";
import { recordedOutputOf } from "../../core/protocol/action.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import type { Run } from "../../core/protocol/run.ts";
import { splitThought } from "../../core/protocol/thoughts.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { LogContext } from "../../scenarios/logs/wire.ts";
import { ForkCommand } from "../commands/fork-command.tsx";
import { Time } from "../components/labels.tsx";
import { ActionPath, selectOnClick } from "../run/action-link.tsx";
import { PLAYERS } from "../run/players.ts";
import type { Annotations } from "./annotations.ts";
import { Call, callOf } from "./call.tsx";
import { MissingCalls } from "./expected-call.tsx";
import { Fold } from "./fold.tsx";
import { Message } from "./message.tsx";

/** A longer thought is folded to one line, unless it is selected or quoted. */
const SHORT_THOUGHT_CHARS = 300;

interface Props {
  run: Run;
  action: RecordedAction;
  annotations: Annotations;
  isSelected: boolean;
  /** Whether the Tab key stops at this action's number. */
  isTabStop: boolean;
  isNear: boolean;
  isUnfolded: boolean;
  canFork: boolean;
  select(sequence: number): void;
}

/** One action of a conversation: what its player thought, said and called, and what the diagnosis says of it. */
export const Turn = memo((props: Props): ReactNode => {
  const { run, action, annotations, isSelected, isTabStop, isNear, isUnfolded, canFork, select } = props;
  const { action_sequence, actor, request, response, outcome } = action;
  const { isCause = false, missing } = annotations;
  const quotes = useMemo(
    () => [...annotations.quotes, ...(isSelected ? annotations.otherQuotes : [])],
    [annotations, isSelected],
  );
  const { speech, thought, isMessage, isCall } = partsOf(action);
  const recorded = recordedOutputOf(run, request);
  const flags: Annotations["flags"] = [...ownFlags(action, annotations), ...annotations.flags];
  const isOpen = isSelected || isUnfolded;
  const distinct = [...new Map(flags.map((flag) => [`${flag.label} ${flag.text}`, flag])).values()];
  const [badges, remarks] = [distinct.filter(({ text }) => !text), distinct.filter(({ text }) => text)];
  const hasHeader = isMessage || actor !== "agent" || badges.length > 0;
  return (
    <li className={`turn ${actor} ${isMessage ? "said" : "called"}`} data-selected={isSelected} data-cause={isCause}>
      <a
        href={use(ActionPath)(action_sequence)}
        className="ordinal"
        aria-label={`Select action ${action_sequence}`}
        aria-current={isSelected ? "step" : undefined}
        tabIndex={isTabStop ? 0 : -1}
        onClick={selectOnClick(() => select(action_sequence))}
      >
        {action_sequence}
      </a>
      <section className="stack" aria-label={isSelected ? "Selected action" : undefined}>
        {hasHeader && (
          <header>
            <strong className="speaker">{PLAYERS[actor]}</strong>
            {badges.map(({ label, tone }) => (
              <span key={label} className={`badge ${tone}`}>
                {label}
              </span>
            ))}
          </header>
        )}
        {request.context !== undefined && <LogMessages context={request.context} />}
        {thought && (
          <Fold
            className="thought"
            startsOpen={
              isOpen || thought.length <= SHORT_THOUGHT_CHARS || quotes.some((quote) => thought.includes(quote))
            }
            summary={(isShown) => <>Private thought {!isShown && <span className="preview">{thought}</span>}</>}
            body={() => <Message text={thought} quotes={quotes} isNear={isNear} />}
          />
        )}
        {speech && <Message text={speech} quotes={quotes} isNear={isNear} />}
        {isMessage && !speech && <p className="muted">The message is empty.</p>}
        {isCall && (
          <Call
            action={action}
            recorded={recorded}
            annotations={{ ...annotations, quotes }}
            startsOpen={isOpen || isCause || annotations.expected !== undefined}
          />
        )}
        {!response.ok && !isCall && <p className="muted">{response.failure.message}</p>}
        {remarks.map(({ label, tone, text }) => (
          <p key={`${label} ${text}`} className="remark prose">
            <span className={`badge ${tone}`}>{label}</span> {text}
          </p>
        ))}
        <MissingCalls calls={missing ?? []} />
        {outcome.reason && (
          <p className="remark">
            The run ended here, with <code>{outcome.reason}</code>. {outcome.failure?.message}
          </p>
        )}
        {isSelected && (
          <Footer
            action={action}
            fork={canFork && actor === "agent" && <ForkCommand run={run} sequence={action_sequence} />}
          />
        )}
      </section>
    </li>
  );
});

/** τ-bench's `think` tool does nothing, so a call to it is shown as the thought that it holds. */
function partsOf(action: RecordedAction): { speech: string; thought: string; isMessage: boolean; isCall: boolean } {
  const { request, response } = action;
  const { speech, thought } = splitThought(typeof request.content === "string" ? request.content : "");
  const { name, given } = callOf(action);
  const byTool = name === "think" && response.ok ? parseJsonObject(given)?.thought : undefined;
  const thoughts = [request.reasoning, thought, byTool].filter(
    (text) => typeof text === "string" && text.trim() !== "",
  );
  const isMessage = request.action === "respond";
  return { speech, thought: thoughts.join("\n\n"), isMessage, isCall: !isMessage && !thoughts.includes(byTool) };
}

function ownFlags({ request, response, inherited }: RecordedAction, { isInjected }: Annotations): Annotations["flags"] {
  const applies = { inherited, refused: !response.ok && !isInjected, "cut off": request.cut_off === true };
  return Object.entries(applies).flatMap(([label, isSo]) => (isSo ? { label, tone: "" } : []));
}

function LogMessages({ context }: { context: unknown }): ReactNode {
  return LogContext.safeParse(context).data?.map(({ role, content, source_index }) => (
    <Fold
      key={`${source_index} ${content}`}
      summary={() => `Also in the log: message ${source_index}, with the role ${role}`}
      body={() => <pre>{content}</pre>}
    />
  ));
}

function Footer({ action, fork }: { action: RecordedAction; fork: ReactNode }): ReactNode {
  const { action_sequence, occurred_at, request_json, response, before_observation, after_observation } = action;
  const raw = { Response: response, Before: before_observation, After: after_observation };
  return (
    <footer>
      <Fold
        summary={() => `Action ${action_sequence} as it was recorded`}
        body={() => (
          <>
            <Time at={occurred_at} />
            <pre>Request {request_json}</pre>
            {Object.entries(raw).map(([name, value]) => (
              <pre key={name}>
                {name} {JSON.stringify(value, null, 2)}
              </pre>
            ))}
          </>
        )}
      />
      {fork && <Fold summary={() => "Fork from here"} body={() => fork} />}
    </footer>
  );
}
