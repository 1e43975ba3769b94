import type { ReactNode } from "react";
import { Link } from "wouter";
import { DECIDERS } from "../../core/protocol/cause-wording.ts";
import { NOT_GRADED } from "../../core/protocol/outcome.ts";
import type { ListedRun } from "../../core/protocol/run-list.ts";
import { runsPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { FileVerdict, Marks, Origin, RunLink, Time, Verdict } from "../components/labels.tsx";
import { scenarioNameOf } from "../components/scenario-name.ts";
import { Table } from "../components/table.tsx";

interface Props {
  runs: ListedRun[];
  params: URLSearchParams;
  setNames: ReadonlyMap<string, string>;
}

export function RunTable({ runs, params, setNames }: Props): ReactNode {
  const filterLink = (name: string, value: string | null | undefined) =>
    value && (
      <Link href={runsPath({ ...Object.fromEntries(params), [name]: value })} className="quiet" title="Show only these">
        {value}
      </Link>
    );
  return (
    <Table
      label="Runs"
      stacks
      rows={runs}
      keyOf={({ id }) => id}
      columns={[
        [
          "Run",
          ({ id, outcome }) => (
            <span className="figure">
              <RunLink id={id} /> <Verdict outcome={outcome} />
            </span>
          ),
        ],
        [
          "Diagnosis",
          ({ cause, summary, ...run }) => (
            <div className="run-summary">
              {run.outcome.reason === NOT_GRADED ? (
                <FileVerdict run={run} />
              ) : (
                <div className="muted">
                  <code>{cause ? filterLink("cause", cause.code) : !summary && run.outcome.reason}</code>
                  {cause?.action_sequence && ` at ${cause.action_sequence}`}
                  {cause?.owner && <>, owner {filterLink("owner", cause.owner)}</>}
                  {cause?.decided_by && cause.decided_by !== "rules" && `, by ${DECIDERS[cause.decided_by]}`}
                </div>
              )}
              {summary && <div>{summary}</div>}
            </div>
          ),
        ],
        [
          "Task",
          (run) => (
            <>
              {scenarioNameOf(run)}
              {run.deterministic_inputs.dataset && <>, task {filterLink("task_id", run.task_id)}</>}
              <div className="muted">{counted(run.action_count, "action")}</div>
            </>
          ),
        ],
        [
          "Agent",
          ({ agent_metadata: { agent_name, model, config_label }, agent_metadata, origin }) => (
            <>
              {agent_name === "imported" ? model : (agent_name ?? model)} <Marks of={{ origin, agent_metadata }} />
              {config_label && <div>{filterLink("config_label", config_label)}</div>}
            </>
          ),
        ],
        runs.some(({ participant_code }) => participant_code) && [
          "Participant",
          ({ participant_code }) => filterLink("participant_code", participant_code),
        ],
        ["Part of", (run) => <Origin run={run} setName={setNames.get(run.trial_set_id ?? "")} />],
        ["Started", ({ started_at }) => <Time at={started_at} />],
      ]}
    />
  );
}
