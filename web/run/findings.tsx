import type { ReactNode } from "react";
import { droppedText, otherFindings } from "../../core/protocol/cause-wording.ts";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

/** Lists the findings that the diagnosis card does not already show. */
export function FindingsCard({ diagnosis }: { diagnosis: Diagnosis }): ReactNode {
  const findings = otherFindings(diagnosis);
  const dropped = (diagnosis.readings ?? []).flatMap((reading) => droppedText(reading) ?? []);
  if (findings.length + dropped.length === 0) return null;
  return (
    <section className="card stack" aria-label="Other findings">
      <h2>
        Other findings <UncheckedBadge />
      </h2>
      <ul className="rows remarks">
        {findings.map((finding) => (
          <li key={`${finding.code} ${finding.action_sequence} ${finding.message}`}>
            <span className="badge">{kindOf(finding)}</span>
            <p>
              <ActionLink sequence={finding.action_sequence} />
              <code>{finding.code}</code> {finding.message}
            </p>
          </li>
        ))}
      </ul>
      {dropped.length > 0 && <p className="muted">{dropped.join(" ")}</p>}
      {findings.some(({ details }) => details.policy) && <p className="muted">A policy finding changes no reward.</p>}
    </section>
  );
}

function kindOf({ basis, owner, details }: Finding): string {
  if (basis === "model") return "a model's opinion";
  if (details.expected_by_task) return "expected by the task";
  return details.policy ? "policy" : owner;
}
