import { createContext, type MouseEvent, type ReactNode, use } from "react";
import { Link } from "wouter";

/** Provides the URL of an action of the displayed run, which differs between a run in the lab and an opened file. */
export const ActionPath = createContext<(sequence: number) => string>(String);

export function ActionLink({ sequence }: { sequence: number | null }): ReactNode {
  const pathTo = use(ActionPath);
  return (
    sequence !== null && (
      <Link href={pathTo(sequence)} className="action-link" onClick={showActions}>
        Action {sequence}
      </Link>
    )
  );
}

/** The window's event for a click on a link to an action, which may be the one that is already selected. */
export const SHOW_ACTIONS = "showactions";

/** Brings the run's actions into the window, for a link that selects one from elsewhere on the page. */
export function showActions(): void {
  document.querySelector(".workbench, .conversation")?.scrollIntoView({ block: "nearest" });
  dispatchEvent(new Event(SHOW_ACTIONS));
}

/** Makes a link to an action select it in place, and leaves a click that opens a new tab to the browser. */
export function selectOnClick(select: () => void): (event: MouseEvent) => void {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    select();
  };
}
