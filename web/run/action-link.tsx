import type { ReactNode } from "react";
import { Link } from "wouter";
import { runPath } from "../../protocol/site-paths.ts";

export function ActionLink({ runId, sequence }: { runId: string; sequence: number | null }): ReactNode {
  const showAction = () => document.querySelector(".workbench")?.scrollIntoView({ block: "nearest" });
  return (
    sequence !== null && (
      <Link href={runPath(runId, sequence)} className="action-link" onClick={showAction}>
        Action {sequence}
      </Link>
    )
  );
}
