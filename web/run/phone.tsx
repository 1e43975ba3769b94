import type { ReactNode } from "react";
import { counted } from "../../core/protocol/wording.ts";
import { describeFix, type PhoneState } from "../../scenarios/tau/wire.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Table } from "../components/table.tsx";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

/** Shows the customer's phone after the selected action as one line, which unfolds to its faults. */
export function Phone({ states, selected }: { states: PhoneState[]; selected: number }): ReactNode {
  const phone = states[selected];
  if (!phone) return null;
  const { faults, status_bar, speed_test, can_send_mms } = phone;
  return (
    <section className="phone" aria-label="Phone">
      <details>
        <summary>
          <strong>The phone after action {selected}</strong>
          <span className={`badge ${faults.length === 0 ? "passed" : ""}`}>{counted(faults.length, "fault")}</span>
          <span className="status-bar">{status_bar}</span>
        </summary>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the list to scroll it */}
        <div tabIndex={0}>
          <p className="muted">
            {speed_test.replace(/(?<=\))\..*/, ".")} Picture messages {can_send_mms ? "work" : "fail"}.
          </p>
          <ul>
            {faults.map((fault) => (
              <li key={fault}>{fault}</li>
            ))}
          </ul>
        </div>
      </details>
    </section>
  );
}

export function FaultsCard({ diagnosis: { faults = [] } }: { diagnosis: Diagnosis }): ReactNode {
  if (faults.length === 0) return null;
  return (
    <section className="card stack" aria-label="Faults left">
      <h2>
        What was still in the way <UncheckedBadge />
      </h2>
      <Table
        label="Faults at the end"
        stacks
        rows={faults}
        keyOf={({ code }) => code}
        columns={[
          ["Fault", ({ description }) => description],
          ["It takes", ({ fix }) => describeFix(fix)],
          ["Why it stayed", ({ handling }) => <code>{handling}</code>],
          ["At", ({ action_sequence }) => <ActionLink sequence={action_sequence} />],
        ]}
      />
    </section>
  );
}
