import type { ReactNode } from "react";
import { entriesOf, type TraceEntry } from "../../core/protocol/trace.ts";

/** Shows what each player was told and what the task expects, so that a reviewer can judge the task itself. */
export function BriefingCard({ trace }: { trace: TraceEntry[] }): ReactNode {
  const briefing = entriesOf(trace, "episode_started")[0]?.payload.briefing;
  const { instruction, ...answers } = entriesOf(trace, "episode_cleanup")[0]?.payload.hidden ?? {};
  if (!briefing) return null;
  const parts = {
    "The customer's instruction": typeof instruction === "string" && instruction,
    "The agent's instructions": briefing.instructions,
    "The agent's tools": briefing.tools.map(({ name, description }) => `${name}: ${description}`).join("\n\n"),
    "What the task expects": Object.keys(answers).length > 0 && JSON.stringify(answers, null, 2),
  };
  return (
    <section className="card stack" aria-label="The task">
      <h2>The task</h2>
      {Object.entries(parts).map(
        ([title, text]) =>
          text && (
            <details key={title} open={text === instruction}>
              <summary>{title}</summary>
              <pre>{text}</pre>
            </details>
          ),
      )}
    </section>
  );
}
