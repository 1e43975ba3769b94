import type { ReactNode } from "react";
import type { Check } from "../../core/protocol/diagnosis.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

const STATUS: Record<Check["status"], string> = { passed: "kept", failed: "broken", not_checked: "not checked" };

/** Shows each of the team's own rules, with a link to each action that broke it. */
export function RulesCard({ diagnosis: { checks = [], findings } }: { diagnosis: Diagnosis }): ReactNode {
  const breachesOf = (name: string) =>
    new Set(
      findings.flatMap(
        ({ code, details, action_sequence }) => (code === name && details.policy && action_sequence) || [],
      ),
    );
  return (
    <section className="card stack" aria-label="Your rules">
      <h2>
        Your rules <UncheckedBadge />
      </h2>
      <ul className="rows remarks">
        {checks
          .filter(({ rule }) => rule)
          .map(({ name, status, message }) => (
            <li key={name}>
              <span className={`badge ${status === "not_checked" ? "unscored" : status}`}>{STATUS[status]}</span>
              <p>
                {[...breachesOf(name)].map((sequence) => (
                  <ActionLink key={sequence} sequence={sequence} />
                ))}
                <code>{name}</code> {message}
              </p>
            </li>
          ))}
      </ul>
    </section>
  );
}
