import { type RefObject, useEffect, useLayoutEffect, useState } from "react";
import { SHOW_ACTIONS } from "../run/action-link.tsx";

/** Markdown is parsed in batches of this many actions, as each comes near the view. */
const BATCH = 20;
/** About this much of what came before is kept in view above the selected action. */
const LEAD_PX = 96;

type Pane = RefObject<HTMLElement | null>;

function turnsIn(pane: HTMLElement | null): HTMLElement[] {
  return [...(pane?.querySelectorAll<HTMLElement>(".turn") ?? [])];
}

/** Returns a test of whether an action has been near the selection or the view. Once it has, it stays so. */
export function useNearness(pane: Pane, selected: number, count: number): (sequence: number) => boolean {
  const [seen, setSeen] = useState<ReadonlySet<number>>(new Set());
  const batchOf = (sequence: number) => Math.floor((sequence - 1) / BATCH);
  // The selected action's neighbours must have their final height before the pane scrolls to it.
  const around = [-1, 0, 1].map((step) => batchOf(selected) + step);
  if (around.some((batch) => !seen.has(batch))) setSeen(new Set([...seen, ...around]));

  // biome-ignore lint/correctness/useExhaustiveDependencies: an active run gains turns, which must be observed too
  useEffect(() => {
    const turns = turnsIn(pane.current);
    const onNear = (entries: IntersectionObserverEntry[]) => {
      const near = entries.filter(({ isIntersecting }) => isIntersecting);
      const batches = near.map(({ target }) => batchOf(turns.indexOf(target as HTMLElement) + 1));
      setSeen((old) => (batches.every((batch) => old.has(batch)) ? old : new Set([...old, ...batches])));
    };
    const observer = new IntersectionObserver(onNear, { root: pane.current, rootMargin: "150% 0px" });
    for (const turn of turns) observer.observe(turn);
    return () => observer.disconnect();
  }, [pane, count]);
  return (sequence) => seen.has(batchOf(sequence));
}

/** Scrolls the pane to the selected action, and on to its evidence if that would be out of view. */
export function useRevealSelected(pane: Pane, selected: number): void {
  useLayoutEffect(() => {
    const turn = turnsIn(pane.current)[selected - 1];
    const scroller = pane.current;
    if (!scroller || !turn) return;
    const show = () => reveal(scroller, turn);
    show();
    if (scroller.contains(document.activeElement)) turn.querySelector("a")?.focus({ preventScroll: true });
    addEventListener(SHOW_ACTIONS, show);
    return () => removeEventListener(SHOW_ACTIONS, show);
  }, [pane, selected]);
}

function reveal(pane: HTMLElement, turn: Element): void {
  const view = pane.getBoundingClientRect();
  // The pane may extend below the window. Only its visible part counts, unless little of it is visible.
  const bottom = innerHeight - view.top > view.height / 2 ? Math.min(view.bottom, innerHeight) : view.bottom;
  const box = turn.getBoundingClientRect();
  if (box.top >= view.top && box.bottom <= bottom) return;
  const lead = Math.max(LEAD_PX / 2, Math.min(2 * LEAD_PX, bottom - view.top - box.height));
  pane.scrollTop += box.top - view.top - lead;
  const mark = turn.querySelector("mark")?.getBoundingClientRect();
  if (mark && mark.bottom > bottom - LEAD_PX) pane.scrollTop += mark.top - (view.top + bottom) / 2;
}
