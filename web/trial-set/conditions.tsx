import type { ReactNode } from "react";
import { usageText } from "../../core/protocol/figures.ts";
import type { ReportedSet, Spread } from "../../core/protocol/report.ts";
import { stressParts } from "../../core/protocol/stress.ts";
import { toolsText } from "../../core/protocol/tool-calls.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import { Facts, pairs, Time } from "../components/labels.tsx";
import { scenarioName } from "../components/scenario-name.ts";

const spreadText = ({ median, p90 }: Spread) =>
  median !== null &&
  p90 !== null &&
  `${Number(median.toFixed(1))} at the median, ${Number(p90.toFixed(1))} at the 90th percentile`;

export function ConditionsCard({ trial_set, report: { conditions, effort, replaced } }: ReportedSet): ReactNode {
  const { scenario, dataset, split, user, max_actions, agent_metadata, played_by, settings } = conditions;
  const maxCost = trial_set.budget?.max_cost_microusd;
  return (
    <div className="columns">
      <section className="card stack" aria-label="Conditions">
        <h2>The figures hold for these conditions alone</h2>
        <Facts
          rows={[
            ["Set", <code key="id">{trial_set.id}</code>],
            ["Scenario", `${scenarioName(conditions)}, at build ${scenario.build.slice(0, 12)}`],
            ["Played with", conditions.domain && toolsText(conditions.domain)],
            ["Rules", trial_set.rules?.map(({ code }) => code).join(", ")],
            ["Data set", dataset && `${dataset}, split ${split}`],
            ["Customer", user && pairs(user)],
            ["Customer's script", conditions.user_scripts?.join(" and ")],
            ["Stress", stressParts(conditions.stress).join(", ")],
            ["Judge", conditions.judges?.join(" and ")],
            ["Action limit", scenario.id !== LOG_SCENARIO && max_actions],
            ["Agent", pairs(agent_metadata) || played_by.join(" and ")],
            ["Settings", pairs(settings)],
            ["To be deleted", <Time key="time" at={trial_set.expires_at} />],
          ]}
        />
      </section>
      <section className="card stack" aria-label="Effort">
        <h2>Effort and cost</h2>
        <Facts
          rows={[
            ["Actions", spreadText(effort.actions)],
            ["Seconds", conditions.origin === "live" && spreadText(effort.seconds)],
            ["The agent's usage", usageText(effort.agent)],
            ["The cap on its cost", maxCost !== undefined && `$${maxCost / 1e6}`],
            ["The customer's usage", user && usageText(effort.user)],
            ["The judge's usage", effort.judge.input_tokens !== null && usageText(effort.judge)],
            ["Unscored and tried again", scenario.id !== LOG_SCENARIO && replaced],
          ]}
        />
      </section>
    </div>
  );
}
