import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { LIMITS } from "../../core/protocol/limits.ts";
import { listedRuns, notIndexedText } from "../../core/protocol/run-list.ts";
import { setNames } from "../../core/protocol/set-names.ts";
import { LIST_REFRESH_MS, lab, REPORT_REFRESH_MS } from "../api.ts";
import { Command } from "../commands/command.tsx";
import { Reaching } from "../commands/reaching.tsx";
import { PageTitle } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { Filters, queryOf } from "../runs/filters.tsx";
import { RunTable } from "../runs/run-table.tsx";

const NO_NAMES = new Map<string, string>();

export function RunsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const { data: names = NO_NAMES } = useQuery({
    queryKey: ["trial-sets", "names"],
    queryFn: async () => setNames((await lab.listTrialSets({ limit: LIMITS.pageSize })).trial_sets),
    refetchInterval: REPORT_REFRESH_MS,
  });
  return (
    <div className="stack">
      <PageTitle>Runs</PageTitle>
      <h1>Runs</h1>
      <Filters params={params} setNames={names} onChange={setParams} />
      <Paged
        queryKey={["runs", String(params)]}
        load={async (cursor) => lab.listRuns({ ...queryOf(params), cursor })}
        refreshMs={LIST_REFRESH_MS}
        itemsOf={listedRuns}
        warningOf={notIndexedText}
        empty={params.size > 0 ? <p>No run matches these filters.</p> : <FirstRun />}
      >
        {(runs) => <RunTable runs={runs} params={params} setNames={names} />}
      </Paged>
    </div>
  );
}

function FirstRun(): ReactNode {
  return (
    <section className="card stack" aria-label="No runs yet">
      <h2>No runs yet</h2>
      <Reaching />
      <p>This lets a built-in script play the mystery, and fail now and then:</p>
      <Command words={["run --agent flaky --trials 8"]} />
      <p>
        <Link href="/account/keys">Create an API key</Link> when you are ready to{" "}
        <Link href="/">connect your own agent</Link>.
      </p>
    </section>
  );
}
