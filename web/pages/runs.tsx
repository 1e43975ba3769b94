import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Run } from "../../protocol/run.ts";
import { runPath } from "../../protocol/site-paths.ts";
import { lab } from "../api.ts";
import { Origin, Time, Verdict } from "../components/labels.tsx";
import { Loaded, MoreButton } from "../components/loaded.tsx";

/** All runs, or those of one trial set. */
export function RunsPage({ trialSetId }: { trialSetId?: string }): ReactNode {
  const runs = useInfiniteQuery({
    queryKey: ["runs", trialSetId],
    queryFn: ({ pageParam }) => lab.listRuns({ cursor: pageParam, trial_set_id: trialSetId }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: ({ pages }) => pages.flatMap((page) => page.runs),
  });
  return (
    <div className="stack">
      <title>Runs · TavernBench</title>
      <h1>{trialSetId ? `Runs of ${trialSetId}` : "Runs"}</h1>
      <Loaded query={runs}>
        {(all) => (all.length === 0 && !trialSetId ? <FirstRun /> : <RunTable runs={all} />)}
      </Loaded>
      <MoreButton query={runs} />
    </div>
  );
}

function RunTable({ runs }: { runs: Run[] }): ReactNode {
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            <th>Run</th>
            <th>Verdict</th>
            <th>Ending</th>
            <th className="number">Actions</th>
            <th>Agent</th>
            <th>Configuration</th>
            <th>Scenario</th>
            <th>Part of</th>
            <th>Started</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.id}>
              <td>
                <Link href={runPath(run.id)} className="mono" title={run.id}>
                  {run.id.slice(0, 12)}
                </Link>
              </td>
              <td>
                <Verdict outcome={run.outcome} />
              </td>
              <td className="mono">{run.outcome.reason}</td>
              <td className="number">{run.action_count}</td>
              <td>{run.agent_metadata.agent_name ?? run.agent_metadata.model}</td>
              <td>{run.agent_metadata.config_label}</td>
              <td>{run.scenario.id}</td>
              <td>
                <Origin run={run} />
              </td>
              <td>
                <Time at={run.started_at} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function FirstRun(): ReactNode {
  return (
    <section className="card stack">
      <h2>No runs yet</h2>
      <p>
        <Link href="/keys">Create an API key</Link> and paste its two lines into a terminal. Then play the mystery
        yourself:
      </p>
      <pre>npx tavernbench play</pre>
      <p>
        An agent plays over HTTP, as <a href="/api/v1/openapi.json">the OpenAPI document</a> describes.
      </p>
    </section>
  );
}
