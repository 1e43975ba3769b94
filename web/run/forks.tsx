import type { ReactNode } from "react";
import { Link } from "wouter";
import { verdictOf } from "../../core/protocol/outcome.ts";
import type { Run } from "../../core/protocol/run.ts";
import { runPath } from "../../core/protocol/site-paths.ts";
import { Marks, pairs } from "../components/labels.tsx";
import { MARKS } from "../components/verdict-marks.ts";
import { ActionLink } from "./action-link.tsx";

/** Lists a run's forks by agent, with one row for each action, so that a bisection's many forks take few rows. */
export function ForksCard({ forks, actionCount }: { forks: Run[]; actionCount: number }): ReactNode {
  if (forks.length === 0) return null;
  const oldestFirst = forks.toSorted((a, b) => a.started_at.localeCompare(b.started_at));
  const agents = [...Map.groupBy(oldestFirst, nameOf)].flatMap(([name, namesakes]) => {
    const varying = varyingConditions(namesakes);
    const differences = (fork: Run) =>
      pairs(Object.fromEntries(Object.entries(conditionsOf(fork)).filter(([condition]) => varying.has(condition))));
    return [...Map.groupBy(namesakes, differences)].map(([conditions, own]) => ({ name, conditions, own }));
  });
  return (
    <section className="card stack" aria-label="Forks">
      <h2>
        Forks <span className="muted">{forks.length}</span>
      </h2>
      {agents.map(({ name, conditions, own }) => (
        <div key={`${name} ${conditions}`} className="stack">
          <h3 className="fork-agent">
            {name} <Marks of={{ ...(own[0] as Run), origin: "live" }} /> <span className="muted">{conditions}</span>
          </h3>
          <ul className="forks">
            {[...Map.groupBy(own, ({ fork_of }) => fork_of?.action_sequence ?? 0)]
              .sort(([a], [b]) => a - b)
              .map(([at, here]) => (
                <li key={at}>
                  {at > actionCount ? <span>At the end</span> : <ActionLink sequence={at} />}
                  <span className="muted figure">{resultText(here)}</span>
                  <span className="cells">
                    {here.map((fork) => (
                      <ForkCell key={fork.id} fork={fork} />
                    ))}
                  </span>
                </li>
              ))}
          </ul>
        </div>
      ))}
    </section>
  );
}

function ForkCell({ fork: { id, outcome } }: { fork: Run }): ReactNode {
  const verdict = outcome.status === "active" ? "unfinished" : verdictOf(outcome);
  const label = `${id}: ${verdict}${outcome.reason ? `, ${outcome.reason}` : ""}`;
  return (
    <Link href={runPath(id)} className={`badge cell ${verdict}`} title={label} aria-label={label}>
      {MARKS[verdict]}
    </Link>
  );
}

/** What may set two agents of one name apart, so that their wins are not added up. A seed only draws another sample. */
function conditionsOf({ settings: { seed: _seed, ...settings }, agent_metadata, deterministic_inputs }: Run): object {
  const { user } = deterministic_inputs;
  const { provider } = agent_metadata;
  return { ...settings, ...(provider && { provider }), ...(user && { customer: Object.values(user).join(" ") }) };
}

function varyingConditions(forks: Run[]): Set<string> {
  const byValue = Map.groupBy(
    forks.flatMap((fork) => Object.entries(conditionsOf(fork))),
    (entry) => JSON.stringify(entry),
  );
  return new Set(
    [...byValue.values()].filter(({ length }) => length < forks.length).flatMap((same) => same.map(([name]) => name)),
  );
}

function nameOf({ agent_metadata: { agent_name, model, config_label } }: Run): string {
  return [...new Set([agent_name, model, config_label])].filter(Boolean).join(" · ") || "An unnamed agent";
}

function resultText(forks: Run[]): string {
  const trials = forks.filter(({ outcome }) => outcome.passed !== null).length;
  const wins = forks.filter(({ outcome }) => outcome.passed).length;
  return trials > 0 ? `won ${wins} of ${trials}` : "no score";
}
