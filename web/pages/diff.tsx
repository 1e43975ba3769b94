import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PastAction, RunView } from "../../core/protocol/action.ts";
import type { DiffRow } from "../../core/protocol/diff.ts";
import { runPath } from "../../core/protocol/site-paths.ts";
import { lab } from "../api.ts";
import { Marks, PageTitle, RunLink, Verdict } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { useScrollToSelected } from "../run/reveal.ts";

export function DiffPage({ id, otherId }: { id: string; otherId: string }): ReactNode {
  const query = useQuery({
    queryKey: ["diff", id, otherId],
    queryFn: () => Promise.all([lab.diff(id, otherId), lab.getRun(id), lab.getRun(otherId)]),
    refetchOnWindowFocus: false,
  });
  return (
    <div className="stack">
      <PageTitle>Two runs aligned</PageTitle>
      <h1>Two runs, action by action</h1>
      <Loaded query={query}>
        {([{ rows, first_difference }, run, other]) => (
          <>
            <section className={`card diagnosis ${first_difference ? "failed" : ""}`} aria-label="First difference">
              <p className="lead">
                {first_difference
                  ? replaceIdsWithSides(first_difference.message, id, otherId)
                  : "The two runs have the same verdict and cause."}
              </p>
            </section>
            <div className="card aligned">
              <header>
                {[run, other].map(({ run: sideRun }, side) => (
                  <p key={side ? "other" : "run"}>
                    <Verdict outcome={sideRun.outcome} /> <RunLink id={sideRun.id} />{" "}
                    {sideRun.agent_metadata.agent_name} <Marks of={sideRun} />
                  </p>
                ))}
              </header>
              {rows.length > 0 ? (
                <Rows rows={rows} runs={{ run, other }} decisiveRow={first_difference?.row ?? -1} />
              ) : (
                <p className="pane muted">Neither run has an action.</p>
              )}
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}

/** Returns the untruncated text of a message or a tool call, since two of them may differ only at the end. */
function fullText(past: PastAction | undefined): string | false {
  const { action, content, name, arguments: args } = past?.request ?? {};
  if (action === "respond") return String(content);
  return action === "call_tool" && `${name} ${typeof args === "string" ? args : JSON.stringify(args ?? {})}`;
}

function replaceIdsWithSides(message: string, id: string, otherId: string): string {
  return message.replaceAll(id, "the left run").replaceAll(otherId, "the right run").replace(/^t/, "T");
}

function Rows({
  rows,
  runs,
  decisiveRow,
}: {
  rows: DiffRow[];
  runs: Record<"run" | "other", RunView>;
  decisiveRow: number;
}): ReactNode {
  return (
    <ol className="timeline" aria-label="Aligned actions" ref={useScrollToSelected(decisiveRow + 1)}>
      {rows.map((row, index) => (
        <li
          key={`${row.run?.action_sequence} ${row.other?.action_sequence}`}
          className={row.same ? "same" : "differs"}
          aria-current={index === decisiveRow || undefined}
        >
          {(["run", "other"] as const).map((side) => {
            const step = row[side];
            if (!step) return <span key={side} />;
            const past = runs[side].history[step.action_sequence - 1];
            return (
              <Link key={side} href={runPath(runs[side].run.id, step.action_sequence)}>
                <span className="ordinal">{step.action_sequence}</span>
                <span className="what">{(!row.same && fullText(past)) || step.action.replace(/^respond /, "")}</span>
                {past?.actor === "user" && <span className="badge">customer</span>}
                {!step.ok && <span className="badge">refused</span>}
                {index === decisiveRow && <span className="badge failed">they part here</span>}
              </Link>
            );
          })}
        </li>
      ))}
    </ol>
  );
}
