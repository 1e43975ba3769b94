import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { entriesOf } from "../../core/protocol/trace.ts";
import { counted } from "../../core/protocol/wording.ts";
import { Task } from "../../scenarios/tau/wire.ts";
import { Phone } from "../run/phone.tsx";
import { PLAYERS } from "../run/players.ts";
import { useRemarks } from "../run/remarks.ts";
import { isShortcut } from "../run/shortcut.ts";
import { UncheckedBadge } from "../run/unchecked.tsx";
import type { WorkbenchProps } from "../run/workbench.tsx";
import { annotate, evidenceOf, NO_ANNOTATIONS } from "./annotations.ts";
import { MissingCalls } from "./expected-call.tsx";
import { Fold } from "./fold.tsx";
import { Instruction } from "./instruction.tsx";
import { Message } from "./message.tsx";
import { CallRecord } from "./record.tsx";
import { useNearness, useRevealSelected } from "./scrolling.ts";
import { Turn } from "./turn.tsx";

const STEPS: { [key: string]: number } = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity };

/** Shows a conversation, with its diagnosis (`children`) and the customer's instruction beside it. */
export function Reader({ children, ...props }: WorkbenchProps & { children: ReactNode }): ReactNode {
  const { evidence, diagnosis } = props;
  const { instruction, history } = entriesOf(evidence.trace, "episode_cleanup")[0]?.payload.hidden ?? {};
  const quotes = diagnosis ? evidenceOf(diagnosis).filter(({ source }) => source === "instruction") : [];
  return (
    <div className="reader">
      <div className="beside">
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the column to scroll it */}
        <div className="verdicts stack" tabIndex={0}>
          {children}
        </div>
        {typeof instruction === "string" && <Instruction text={instruction} quotes={quotes} />}
      </div>
      <Conversation {...props} history={history} />
    </div>
  );
}

function Conversation(props: WorkbenchProps & { history: unknown }): ReactNode {
  const { evidence, actions, diagnosis, selected, select, canFork, history } = props;
  const remarks = useRemarks(evidence);
  const annotations = useMemo(() => annotate(diagnosis, remarks), [diagnosis, remarks]);
  const [isUnfolded, setUnfolded] = useState(false);
  const pane = useRef<HTMLDivElement>(null);
  const isNear = useNearness(pane, selected, actions.length);
  useRevealSelected(pane, selected);
  // Focusing the selected action makes the arrow keys work as soon as the page opens.
  useEffect(() => pane.current?.querySelector<HTMLElement>("[aria-current]")?.focus({ preventScroll: true }), []);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (step === undefined || !isShortcut(event)) return;
    event.preventDefault();
    select(Math.min(Math.max(selected + step, 1), actions.length));
  };
  const tabStop = actions[selected - 1] ? selected : 1;

  return (
    <section className="conversation card" aria-label="Conversation">
      <header>
        <h2>Conversation</h2>
        {diagnosis && <UncheckedBadge>marks unchecked</UncheckedBadge>}
        <span className="muted">
          {tabStop === selected ? `Action ${selected} of ${actions.length}` : `The run has no action ${selected}.`}
        </span>
        <button type="button" onClick={() => setUnfolded(!isUnfolded)}>
          {isUnfolded ? "Fold all" : "Unfold all"}
        </button>
      </header>
      {diagnosis?.phone && <Phone states={diagnosis.phone} selected={selected} />}
      <div className="turns" ref={pane}>
        <EarlierMessages history={history} />
        <ol onKeyDown={onKeyDown}>
          {actions.map((action, index) => (
            <Turn
              key={action.action_sequence}
              run={evidence.run}
              action={action}
              annotations={annotations.get(index + 1) ?? NO_ANNOTATIONS}
              isSelected={index + 1 === selected}
              isTabStop={index + 1 === tabStop}
              isNear={isNear(index + 1)}
              isUnfolded={isUnfolded}
              canFork={canFork}
              select={select}
            />
          ))}
        </ol>
        <MissingCalls calls={annotations.get(null)?.missing ?? []} />
      </div>
    </section>
  );
}

/** A task may begin in the middle of a conversation. */
function EarlierMessages({ history }: { history: unknown }): ReactNode {
  const messages = Task.shape.history.safeParse(history).data;
  if (!messages) return null;
  const body = () =>
    messages.map(({ actor, content, calls }, index) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: the messages have no other identity, and never move
      <div key={index}>
        <strong className="speaker">{PLAYERS[actor]}</strong>
        {content && <Message text={content} quotes={[]} isNear />}
        {calls && <CallRecord text={JSON.stringify(calls)} />}
      </div>
    ));
  return (
    <Fold
      className="earlier"
      summary={() => `The task begins after ${counted(messages.length, "message")}`}
      body={body}
    />
  );
}
