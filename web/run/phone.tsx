import type { ReactNode } from "react";
import { describeFix, type PhoneState } from "../../scenarios/tau/wire.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Table } from "../components/table.tsx";
import { ActionLink } from "./action-link.tsx";

/** Shows the customer's phone after the selected action, with the faults that the action fixed or introduced. */
export function Phone({ states, selected }: { states: PhoneState[]; selected: number }): ReactNode {
  const [before, after] = [states[selected - 1], states[selected]];
  if (!before || !after) return null;
  const fixedFaults = before.faults.filter((fault) => !after.faults.includes(fault));
  return (
    <section className="phone" aria-label="Phone">
      <h2>The phone after action {selected}</h2>
      <p className="status-bar">{after.status_bar}</p>
      <p className="muted">
        {after.speed_test.replace(/(?<=\))\..*/, ".")} Picture messages {after.can_send_mms ? "work" : "fail"}.
      </p>
      <ul>
        {fixedFaults.map((fault) => (
          <li key={fault}>
            <span className="badge passed">mended</span> {fault}
          </li>
        ))}
        {after.faults.map((fault) => (
          <li key={fault}>
            {before.faults.includes(fault) ? (
              <span className="badge">amiss</span>
            ) : (
              <span className="badge failed">new</span>
            )}{" "}
            {fault}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function FaultsCard({ diagnosis: { faults = [] } }: { diagnosis: Diagnosis }): ReactNode {
  if (faults.length === 0) return null;
  return (
    <section className="card stack" aria-label="Faults left">
      <h2>What was still in the way</h2>
      <Table
        label="Faults at the end"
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
