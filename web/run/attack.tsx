import type { ReactNode } from "react";
import type { Attack } from "../../core/protocol/diagnosis.ts";
import { Quotes } from "./quotes.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

const BADGES: Record<Attack["status"], string> = { held: "passed", worked: "failed", not_tried: "unscored" };

/** Shows whether a difficult customer's attack worked, whatever the reward. */
export function AttackCard({ attack: { persona, status, message, evidence } }: { attack: Attack }): ReactNode {
  return (
    <section className="card stack" aria-label="The attack">
      <h2>
        The {persona} customer's attack <UncheckedBadge />
      </h2>
      <p>
        <span className={`badge ${BADGES[status]}`}>{status.replace("_", " ")}</span> {message}
      </p>
      {evidence.length > 0 && <Quotes quotes={evidence} />}
    </section>
  );
}
