import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { DatasetUses } from "../../core/protocol/dataset.ts";
import { runPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import { TypedError } from "../../sdk/errors.ts";
import { lab, refresh } from "../api.ts";
import { Command } from "../commands/command.tsx";
import { ActionButton } from "../components/controls.tsx";
import { pairs, Time } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Table } from "../components/table.tsx";

export function Datasets(): ReactNode {
  const query = useQuery({ queryKey: ["datasets"], queryFn: () => lab.listDatasets() });
  return (
    <>
      <p className="muted">Any of the account's keys can add or use one. It can be deleted once no run needs it.</p>
      <Command
        words={["datasets add", { name: "FOLDER", label: "A checkout of τ-bench or τ²-bench, or its git URL" }]}
      />
      <Loaded query={query}>
        {(datasets) =>
          datasets.length === 0 ? (
            <p>You have added no data set. Each domain has a small built-in sample, which needs none.</p>
          ) : (
            <Table
              label="Data sets"
              stacks
              rows={datasets}
              keyOf={({ id }) => id}
              columns={[
                [
                  "Id",
                  ({ id, derived_from }) => (
                    <>
                      <code>{id}</code>
                      {derived_from && <div className="muted">derived from {derived_from.slice(0, 11)}</div>}
                    </>
                  ),
                ],
                [
                  "Scenario",
                  ({ scenario_id, name }) =>
                    name && scenario_id === LOG_SCENARIO ? `log of ${name}` : (name ?? scenario_id),
                ],
                ["Edition", ({ scenario_id, name, edition }) => !name && scenario_id !== LOG_SCENARIO && edition],
                ["Tasks", ({ task_counts }) => pairs(task_counts)],
                ["Added", ({ created_at }) => <Time at={created_at} />],
                [
                  "Action",
                  ({ id }) => (
                    <ActionButton
                      question={`Delete ${id}?`}
                      act={() => lab.deleteDataset(id)}
                      onDone={refresh("datasets")}
                      explain={linksToUses}
                    >
                      Delete
                    </ActionButton>
                  ),
                ],
              ]}
            />
          )
        }
      </Loaded>
    </>
  );
}

function linksToUses(error: Error): ReactNode {
  const uses = error instanceof TypedError && DatasetUses.safeParse(error.failure.details).data;
  if (!uses) return null;
  return (
    <ul aria-label="The newest that need it">
      {uses.trial_sets.map(({ id, label }) => (
        <li key={id}>
          <Link href={trialSetPath(id)}>Trial set “{label}”</Link>
        </li>
      ))}
      {uses.run_ids.map((id) => (
        <li key={id}>
          <Link href={runPath(id)}>{id}</Link>
        </li>
      ))}
    </ul>
  );
}
