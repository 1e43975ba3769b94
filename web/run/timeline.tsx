import { type KeyboardEvent, memo, type ReactNode, use, useEffect, useMemo } from "react";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { type Diagnosis, describeAction } from "../../sdk/wire.ts";
import { ActionPath, selectOnClick } from "./action-link.tsx";
import { useScrollToSelected } from "./reveal.ts";

const ROWS_PER_PAGE = 10;

type Tag = [text: string, tone: string];

interface Props {
  actions: RecordedAction[];
  remarks: { action_sequence: number | null }[];
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
}

export function Timeline({ actions, remarks, diagnosis, selected, select }: Props): ReactNode {
  const pathTo = use(ActionPath);
  const list = useScrollToSelected(selected);
  // Focusing the selected row makes the arrow keys work as soon as the page opens.
  useEffect(() => list.current?.querySelector<HTMLElement>("[aria-current]")?.focus({ preventScroll: true }), [list]);
  const tags = useMemo(
    () => actions.map((action) => tagsOf(action, remarks, diagnosis)),
    [actions, remarks, diagnosis],
  );

  const onKeyDown = (event: KeyboardEvent) => {
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -ROWS_PER_PAGE,
      PageDown: ROWS_PER_PAGE,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    select(Math.min(Math.max(selected + step, 1), actions.length));
  };
  const lostAt = diagnosis?.first_damage?.action_sequence ?? Infinity;
  const focusable = actions[selected - 1] ? selected : 1;

  return (
    <ol className="timeline" aria-label="Actions" ref={list} onKeyDown={onKeyDown}>
      {actions.map((action, index) => (
        <Row
          key={action.action_sequence}
          action={action}
          select={select}
          href={pathTo(index + 1)}
          tags={tags[index] ?? []}
          current={index + 1 === selected}
          focusable={index + 1 === focusable}
          afterLoss={index + 1 > lostAt}
        />
      ))}
    </ol>
  );
}

interface RowProps extends Pick<Props, "select"> {
  action: RecordedAction;
  href: string;
  tags: Tag[];
  current: boolean;
  focusable: boolean;
  afterLoss: boolean;
}

const Row = memo(({ action, href, tags, current, focusable, afterLoss, select }: RowProps): ReactNode => {
  const onClick = selectOnClick(() => select(action.action_sequence));
  return (
    <li className={afterLoss ? "after-loss" : undefined}>
      <a href={href} onClick={onClick} aria-current={current ? "step" : undefined} tabIndex={focusable ? 0 : -1}>
        <span className="ordinal">{action.action_sequence}</span>
        <span className="what">{describeAction(action.request)}</span>
        {tags.map(([text, tone]) => (
          <span key={text} className={`badge ${tone}`}>
            {text}
          </span>
        ))}
      </a>
    </li>
  );
});

function tagsOf(action: RecordedAction, remarks: Props["remarks"], diagnosis: Diagnosis | undefined): Tag[] {
  const { cause, first_damage } = diagnosis ?? {};
  const isAtAction = (other: { action_sequence: number | null } | null | undefined) =>
    other?.action_sequence === action.action_sequence;
  const isInjected = diagnosis?.injected_faults?.some(isAtAction) ?? false;
  const tags: [...Tag, shown: boolean][] = [
    ["inherited", "", action.inherited === true],
    isInjected ? ["injected", "", true] : ["refused", "", !action.response.ok],
    ["note", "", remarks.some(isAtAction)],
    ["was told", "unscored", isAtAction(cause?.details.warning)],
    ["cause", "failed", isAtAction(cause)],
    [first_damage?.basis === "proved" ? "no return" : "bad write", "failed", isAtAction(first_damage)],
  ];
  return tags.filter(([, , shown]) => shown).map(([text, tone]) => [text, tone]);
}
