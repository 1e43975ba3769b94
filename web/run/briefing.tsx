import { type ReactNode, useEffect, useRef } from "react";
import type { Quote } from "../../core/protocol/diagnosis.ts";
import { entriesOf, type TraceEntry } from "../../core/protocol/trace.ts";

/**
 * Shows what each player was told and what the task expects, so that a reviewer can judge the task itself. It opens at
 * `quote`, if one is given.
 */
export function BriefingCard({ trace, quote }: { trace: TraceEntry[]; quote: Quote | null }): ReactNode {
  const briefing = entriesOf(trace, "episode_started")[0]?.payload.briefing;
  const { instruction, ...answers } = entriesOf(trace, "episode_cleanup")[0]?.payload.hidden ?? {};
  if (!briefing) return null;
  const parts = [
    { id: "instruction", title: "The customer's instruction", text: typeof instruction === "string" && instruction },
    { id: "policy", title: "The agent's instructions", text: briefing.instructions },
    {
      id: "tools",
      title: "The agent's tools",
      text: briefing.tools
        .map(({ name, description }) => (description ? `${name}: ${description}` : name))
        .join("\n\n"),
    },
    {
      id: "reference",
      title: "What the task expects",
      text: Object.keys(answers).length > 0 && JSON.stringify(answers, null, 2),
    },
  ];
  if (!parts.some(({ text }) => text)) return null;
  return (
    <section className="card stack" aria-label="The task">
      <h2>The task</h2>
      {parts.map(
        ({ id, title, text }) =>
          text && <Part key={id} id={id} title={title} text={text} quote={quote?.source === id ? quote : null} />,
      )}
    </section>
  );
}

function Part({ id, title, text, quote }: { id: string; title: string; text: string; quote: Quote | null }): ReactNode {
  const ref = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const details = ref.current;
    if (!quote || !details) return;
    details.open = true;
    details.querySelector("summary")?.focus({ preventScroll: true });
    (details.querySelector("mark") ?? details).scrollIntoView({ block: "center" });
  }, [quote]);
  return (
    <details id={id} ref={ref}>
      <summary>{title}</summary>
      <pre>{quote ? marked(text, quote.quote) : text}</pre>
    </details>
  );
}

function marked(text: string, quote: string): ReactNode {
  // The reference is shown as JSON, in which a quote of one of its values is escaped.
  const found = [quote, JSON.stringify(quote).slice(1, -1)].find((form) => text.includes(form));
  if (!found) return text;
  const start = text.indexOf(found);
  return (
    <>
      {text.slice(0, start)}
      <mark>{found}</mark>
      {text.slice(start + found.length)}
    </>
  );
}
