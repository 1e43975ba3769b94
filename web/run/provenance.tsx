import type { ReactNode } from "react";
import type { Run } from "../../core/protocol/run.ts";
import { toolsText } from "../../core/protocol/tool-calls.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import { Facts, Origin, pairs, Time } from "../components/labels.tsx";
import { scenarioNameOf } from "../components/scenario-name.ts";

export function ProvenanceCard({ run, hasLinks }: { run: Run; hasLinks: boolean }): ReactNode {
  const { scenario, environment } = run;
  const { dataset, split, user, stress } = run.deterministic_inputs;
  return (
    <section className="card stack" aria-label="Provenance">
      <h2>Provenance</h2>
      <Facts
        rows={[
          ["Agent", pairs(run.agent_metadata)],
          ["Settings", pairs(run.settings)],
          ["Participant", run.participant_code],
          ["Kind", `${run.episode_kind}, ${run.origin}`],
          ["Part of", (run.fork_of || run.trial_set_id) && (hasLinks ? <Origin run={run} /> : originText(run))],
          [
            scenario.id === LOG_SCENARIO ? "Ending" : "Abort detail",
            run.outcome.reason !== "tool_failed" && run.outcome.detail && (
              <span className="prose">{run.outcome.detail}</span>
            ),
          ],
          [
            "Scenario",
            `${environment.domain || scenario.id === LOG_SCENARIO ? scenarioNameOf(run) : scenario.revision}, task ${run.deterministic_inputs.task_id}`,
          ],
          ["Upstream's task", run.upstream_task_id && <code>{run.upstream_task_id}</code>],
          ["Played with", environment.domain && toolsText(environment.domain)],
          ["Data set", dataset && `${dataset}, split ${split}`],
          ["Customer", user && pairs(user)],
          ["Stress", stress && pairs(stress)],
          ["Build", <code key="build">{scenario.build}</code>],
          [
            "Lab",
            <>
              {environment.release}, from <code>{environment.source_revision}</code>
            </>,
          ],
          ["Started", <Time key="started" at={run.started_at} />],
          ["Ended", run.ended_at && <Time at={run.ended_at} />],
          ["To be deleted", <Time key="expires" at={run.expires_at} />],
        ]}
      />
    </section>
  );
}

function originText({ fork_of, trial, trial_set_id }: Run): string {
  return fork_of
    ? `Fork of ${fork_of.run_id} at action ${fork_of.action_sequence}`
    : `Trial ${trial} of ${trial_set_id}`;
}
