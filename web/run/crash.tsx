import type { ReactNode } from "react";
import type { Outcome } from "../../core/protocol/run.ts";

/** Shows the traceback of a team's own tool with its lines and indentation. The diagnosis has only its gist. */
export function CrashCard({ outcome: { reason, detail } }: { outcome: Outcome }): ReactNode {
  if (reason !== "tool_failed" || !detail) return null;
  return (
    <section className="card stack" aria-label="The tool's failure">
      <h2>The tool's failure</h2>
      <pre>{detail}</pre>
    </section>
  );
}
