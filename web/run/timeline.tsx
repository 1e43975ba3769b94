import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { describeAction } from "../../protocol/action.ts";
import type { Diagnosis } from "../../protocol/diagnosis.ts";
import { runPath } from "../../protocol/site-paths.ts";
import type { EntryOf, RecordedAction } from "../../protocol/trace.ts";

interface Props {
  runId: string;
  actions: RecordedAction[];
  annotations: EntryOf<"annotation">[];
  diagnosis: Diagnosis | undefined;
  selected: number;
}

export function Timeline({ runId, actions, annotations, diagnosis, selected }: Props): ReactNode {
  const [, navigate] = useLocation();
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => reveal(list.current, selected), [selected]);

  const onKeyDown = (event: KeyboardEvent) => {
    const next = { ArrowUp: selected - 1, ArrowDown: selected + 1, Home: 1, End: actions.length }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    if (actions[next - 1]) navigate(runPath(runId, next), { replace: true });
  };
  const lostAt = diagnosis?.first_damage?.action_sequence ?? Number.POSITIVE_INFINITY;
  const tagsOf = ({
    action_sequence: sequence,
    actor,
    inherited,
    response,
  }: RecordedAction): [text: string, tone: string, shown: boolean][] => [
    ["customer", "", actor === "user"],
    ["inherited", "", inherited === true],
    ["refused", "", !response.ok],
    ["note", "", annotations.some(({ payload }) => payload.action_sequence === sequence)],
    ["was told", "unscored", sequence === diagnosis?.cause?.details.warning?.action_sequence],
    ["cause", "failed", sequence === diagnosis?.cause?.action_sequence],
    [diagnosis?.first_damage?.basis === "proved" ? "no return" : "bad write", "failed", sequence === lostAt],
  ];

  return (
    <ol className="timeline" aria-label="Actions" ref={list} onKeyDown={onKeyDown}>
      {actions.map((action) => {
        const sequence = action.action_sequence;
        return (
          <li key={sequence} className={sequence > lostAt ? "after-loss" : undefined}>
            <Link
              href={runPath(runId, sequence)}
              replace
              aria-current={sequence === selected ? "step" : undefined}
              tabIndex={sequence === selected ? 0 : -1}
            >
              <span className="ordinal">{sequence}</span>
              <span className="what">{describeAction(action.request)}</span>
              {tagsOf(action).map(
                ([text, tone, shown]) =>
                  shown && (
                    <span key={text} className={`badge ${tone}`}>
                      {text}
                    </span>
                  ),
              )}
            </Link>
          </li>
        );
      })}
    </ol>
  );
}

/** Scrolls the list, and not the page, to the selected action. The focus follows if it was in the list. */
function reveal(list: HTMLOListElement | null, sequence: number): void {
  const link = list?.children[sequence - 1]?.querySelector("a");
  if (!list || !link) return;
  const top = link.offsetTop - list.scrollTop;
  if (top < 0 || top + link.offsetHeight > list.clientHeight) list.scrollTop = link.offsetTop - list.clientHeight / 2;
  if (list.contains(document.activeElement)) link.focus({ preventScroll: true });
}
