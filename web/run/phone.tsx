import type { ReactNode } from "react";
import { counted } from "../../core/protocol/wording.ts";
import { describeFix, type PhoneState } from "../../scenarios/tau/wire.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Table } from "../components/table.tsx";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

/** Shows the customer's phone after the selected action as one line, which unfolds to its faults. */
export function Phone({ states, selected }: { states: PhoneState[]; selected: number }): ReactNode {
  const [before, after] = [states[selected - 1], states[selected]];
  if (!before || !after) return null;
  const mended = before.faults.filter((fault) => !after.faults.includes(fault));
  const added = after.faults.filter((fault) => !before.faults.includes(fault));
  const listed = (faults: string[], label: string, tone = "") =>
    faults.map((fault) => (
      <li key={fault}>
        <span className={`badge ${tone}`}>{label}</span> {fault}
      </li>
    ));
  return (
    <section className="phone" aria-label="Phone">
      <details>
        <summary>
          <strong>The phone after action {selected}</strong>
          <span className="badge">{counted(after.faults.length, "fault")}</span>
          {mended.length > 0 && <span className="badge passed">{mended.length} mended</span>}
          {added.length > 0 && <span className="badge failed">{added.length} new</span>}
          <span className="status-bar">{after.status_bar}</span>
        </summary>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the list to scroll it */}
        <div tabIndex={0}>
          <p className="muted">
            {after.speed_test.replace(/(?<=\))\..*/, ".")} Picture messages {after.can_send_mms ? "work" : "fail"}.
          </p>
          <ul>
            {listed(mended, "mended", "passed")}
            {listed(added, "new", "failed")}
            {listed(
              after.faults.filter((fault) => !added.includes(fault)),
              "amiss",
            )}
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
