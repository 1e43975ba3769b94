import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { DECIDERS } from "../../core/protocol/cause-wording.ts";
import { NOT_GRADED } from "../../core/protocol/outcome.ts";
import type { Run, RunPage } from "../../core/protocol/run.ts";
import { runsPath } from "../../core/protocol/site-paths.ts";
import { lab } from "../api.ts";
import { Command } from "../commands/command.tsx";
import { Reaching } from "../commands/reaching.tsx";
import { FileVerdict, Marks, Origin, PageTitle, RunLink, Time, Verdict } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { scenarioNameOf } from "../components/scenario-name.ts";
import { Table } from "../components/table.tsx";
import { Filters, queryOf } from "../runs/filters.tsx";

type ListedRun = Run & { cause: RunPage["causes"][string] | undefined };

export function RunsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  return (
    <div className="stack">
      <PageTitle>Runs</PageTitle>
      <h1>Research runs</h1>
      <Filters params={params} onChange={setParams} />
      <Paged
        queryKey={["runs", String(params)]}
        load={async (cursor) => lab.listRuns({ ...queryOf(params), cursor })}
        itemsOf={({ runs, causes }) => runs.map((run) => ({ ...run, cause: causes[run.id] }))}
        empty={params.size > 0 ? <p>No run matches these filters.</p> : <FirstRun />}
      >
        {(runs) => <RunTable runs={runs} params={params} />}
      </Paged>
    </div>
  );
}

function RunTable({ runs, params }: { runs: ListedRun[]; params: URLSearchParams }): ReactNode {
  const filterLink = (name: string, value: string | null | undefined) =>
    value && (
      <Link href={runsPath({ ...Object.fromEntries(params), [name]: value })} className="quiet" title="Show only these">
        {value}
      </Link>
    );
  return (
    <Table
      label="Runs"
      rows={runs}
      keyOf={({ id }) => id}
      columns={[
        ["Run", ({ id }) => <RunLink id={id} />],
        ["Verdict", ({ outcome }) => <Verdict outcome={outcome} />],
        [
          "Cause or ending",
          ({ cause, ...run }) =>
            run.outcome.reason === NOT_GRADED ? (
              <FileVerdict run={run} />
            ) : (
              <>
                <code>{cause ? filterLink("cause", cause.code) : run.outcome.reason}</code>
                {cause?.action_sequence && <span className="muted"> at {cause.action_sequence}</span>}
                {cause?.decided_by && cause.decided_by !== "rules" && (
                  <span className="muted">, by {DECIDERS[cause.decided_by]}</span>
                )}
              </>
            ),
        ],
        ["Actions", ({ action_count }) => action_count],
        [
          "Agent",
          (run) => (
            <>
              {run.agent_metadata.agent_name ?? run.agent_metadata.model} <Marks of={run} />
            </>
          ),
        ],
        ["Configuration", ({ agent_metadata }) => filterLink("config_label", agent_metadata.config_label)],
        ["Participant", ({ participant_code }) => filterLink("participant_code", participant_code)],
        [
          "Scenario",
          (run) => `${scenarioNameOf(run)}${run.deterministic_inputs.dataset ? `, task ${run.task_id}` : ""}`,
        ],
        ["Part of", (run) => <Origin run={run} />],
        ["Started", ({ started_at }) => <Time at={started_at} />],
      ]}
    />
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
        When you are ready, <Link href="/">connect your own agent</Link>.
      </p>
    </section>
  );
}
