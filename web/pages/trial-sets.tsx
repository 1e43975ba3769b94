import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { costText, overTasks, percent, range } from "../../core/protocol/figures.ts";
import type { Report } from "../../core/protocol/report.ts";
import { setNames } from "../../core/protocol/set-names.ts";
import { comparisonPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import type { TrialSet } from "../../core/protocol/trial-set.ts";
import { counted } from "../../core/protocol/wording.ts";
import { fetchCodeTitles } from "../../sdk/code-titles.ts";
import { LIST_REFRESH_MS, lab, reportQuery } from "../api.ts";
import { Command } from "../commands/command.tsx";
import { Marks, PageTitle, Time } from "../components/labels.tsx";
import { ErrorNote } from "../components/loaded.tsx";
import { Paged } from "../components/paged.tsx";
import { scenarioName } from "../components/scenario-name.ts";
import { Table } from "../components/table.tsx";

/** Pages are small because each row makes its own request for its set's report. */
const PAGE_SIZE = 20;
/** The k of the pass^k column. A set with fewer trials shows the largest k that it has, unless that is 1. */
const SHOWN_K = 4;

/** Lists trial sets newest first. It never sorts by score, since sets under different conditions cannot be ranked. */
export function TrialSetsPage(): ReactNode {
  // The ticks are kept in the address, so that they are there after Back.
  const [params, setParams] = useSearchParams();
  const chosen = params.getAll("compare");
  const setChosen = (ids: string[]) =>
    setParams(new URLSearchParams(ids.map((id) => ["compare", id])), { replace: true });
  const [base, other] = chosen;
  return (
    <div className="stack">
      <PageTitle>Trial sets</PageTitle>
      <header>
        <h1>Trial sets</h1>
        <p className="muted">Private to this account. Each figure holds for its own set's conditions alone.</p>
      </header>
      <div className="compare-bar">
        {base && other ? (
          <Link href={comparisonPath(base, other)} className="button primary">
            Compare these two
          </Link>
        ) : (
          <span className="muted">Tick {base ? "another" : "two"} to compare.</span>
        )}
        {base && (
          <button type="button" onClick={() => setChosen([])}>
            Untick
          </button>
        )}
      </div>
      <Paged
        queryKey={["trial-sets"]}
        load={(cursor) => lab.listTrialSets({ cursor, limit: PAGE_SIZE })}
        refreshMs={LIST_REFRESH_MS}
        itemsOf={({ trial_sets }) => trial_sets}
        empty={
          <section className="card stack">
            <h2>No trial sets yet</h2>
            <p>A trial set tries one configuration of an agent several times on each task. This makes one:</p>
            <Command words={["run --agent flaky --trials 8"]} />
          </section>
        }
      >
        {(sets) => <SetTable sets={sets} chosen={chosen} onChoose={setChosen} />}
      </Paged>
    </div>
  );
}

function SetTable({
  sets,
  chosen,
  onChoose,
}: {
  sets: TrialSet[];
  chosen: string[];
  onChoose(ids: string[]): void;
}): ReactNode {
  const reports = useQueries({ queries: sets.map(({ id }) => ({ ...reportQuery(id), refetchOnWindowFocus: false })) });
  const names = setNames(sets);
  const rows = sets.map((set, index) => ({ ...set, name: names.get(set.id), report: reports[index]?.data?.report }));
  const causes = new Set(rows.flatMap(({ report }) => report?.causes[0]?.code ?? []));
  const { data: titles } = useQuery({
    queryKey: ["cause-titles", [...causes].sort()],
    queryFn: () => fetchCodeTitles(lab),
    // Each report that arrives may add a cause, and one request serves them all.
    enabled: causes.size > 0 && !reports.some(({ isPending }) => isPending),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  const reportCell =
    (cell: (report: Report) => ReactNode) =>
    ({ report }: { report?: Report }) =>
      report ? cell(report) : "…";
  // The older of the two chosen sets comes first, as the baseline. A set that has not been loaded yet is older than all
  // that have.
  const ageRank = (id: string) => sets.findIndex((set) => set.id === id) + 1 || sets.length + 1;
  const toggle = (id: string) =>
    onChoose(
      chosen.includes(id)
        ? chosen.filter((chosenId) => chosenId !== id)
        : [...chosen.slice(0, 1), id].sort((a, b) => ageRank(b) - ageRank(a)),
    );
  return (
    <>
      <ErrorNote error={reports.find(({ error }) => error)?.error ?? null} />
      <Table
        label="Trial sets"
        stacks
        rows={rows}
        keyOf={({ id }) => id}
        columns={[
          [
            "Set",
            (set) => (
              <div className="choice set-name">
                <input
                  type="checkbox"
                  aria-label={`Compare ${set.name}`}
                  checked={chosen.includes(set.id)}
                  onChange={() => toggle(set.id)}
                />
                <div>
                  <Link href={trialSetPath(set.id)}>{set.name}</Link>
                  <div className="muted">
                    {agentText(set)} <Marks of={set} playedBy={set.report?.conditions.played_by} />
                  </div>
                </div>
              </div>
            ),
          ],
          [
            "Tasks",
            ({ task_ids, dataset, report, ...set }) => (
              <>
                {scenarioName(report?.conditions ?? set)}
                <div className="muted">{counted(task_ids.length, isBuiltIn(dataset) ? "sample task" : "task")}</div>
              </>
            ),
          ],
          [
            "Scored",
            reportCell(({ scored, planned, ungraded }) => (
              <span className="figure">{ungraded === undefined ? `${scored} of ${planned}` : "not graded"}</span>
            )),
          ],
          ["pass^1", reportCell((report) => figureAt(report, 1))],
          [
            "pass^k",
            reportCell((report) => {
              const k = Math.min(report.pass_hat_k.length, SHOWN_K);
              return k > 1 && figureAt(report, k, true);
            }),
          ],
          ["Idle floor", reportCell(({ idle_floor, ungraded }) => ungraded === undefined && percent(idle_floor.value))],
          [
            "Commonest cause",
            reportCell(({ causes: [cause] }) => cause && (titles?.get(cause.code) ?? <code>{cause.code}</code>)),
          ],
          rows.some(({ report }) => report && costText(report.effort.agent)) && [
            "Agent's cost",
            reportCell(({ effort }) => costText(effort.agent) ?? <span className="muted">unknown</span>),
          ],
          ["Made", ({ created_at }) => <Time at={created_at} />],
        ]}
      />
    </>
  );
}

function agentText({ label, origin, agent_metadata: { agent_name, model, config_label } }: TrialSet): string {
  return [origin === "live" && agent_name, model, config_label !== label && config_label].filter(Boolean).join(" · ");
}

function figureAt({ pass_hat_k, recorded_pass_hat_k, ungraded }: Report, k: number, withK = false): ReactNode {
  const isLog = ungraded !== undefined;
  const estimate = (isLog ? recorded_pass_hat_k : pass_hat_k)?.[k - 1];
  return (
    estimate && (
      <span className="figure">
        {isLog && <div className="muted">the file's</div>}
        {percent(estimate.value)} {withK && <span className="muted">at k = {estimate.k}</span>}
        <div className="muted">{range(estimate)}</div>
        {overTasks(estimate) && <div>{overTasks(estimate)}</div>}
      </span>
    )
  );
}
