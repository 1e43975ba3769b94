import { createContext, type ReactNode, use } from "react";
import { Link } from "wouter";

/** Provides the URL of an action of the displayed run, which differs between a run in the lab and an opened file. */
export const ActionPath = createContext<(sequence: number) => string>(String);

export function ActionLink({ sequence }: { sequence: number | null }): ReactNode {
  const pathTo = use(ActionPath);
  const showAction = () => document.querySelector(".workbench")?.scrollIntoView({ block: "nearest" });
  return (
    sequence !== null && (
      <Link href={pathTo(sequence)} className="action-link" onClick={showAction}>
        Action {sequence}
      </Link>
    )
  );
}
