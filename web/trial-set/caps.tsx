import type { ReactNode } from "react";
import { Link } from "wouter";
import { capNotes } from "../../core/protocol/figures.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { runPath } from "../../core/protocol/site-paths.ts";

export function CapsCard(reported: ReportedSet): ReactNode {
  const caps = capNotes(reported);
  if (caps.length === 0) return null;
  return (
    <section className="card stack" aria-label="Caps that were hit">
      <h2>Caps that were hit</h2>
      {caps.map(({ message, runId }) => (
        <p key={message}>
          {message} {runId && <Link href={runPath(runId)}>See a run</Link>}
        </p>
      ))}
    </section>
  );
}
