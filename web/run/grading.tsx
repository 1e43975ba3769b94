import type { ReactNode } from "react";
import type { Check } from "../../core/protocol/diagnosis.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { JsonValue } from "../components/labels.tsx";
import { Table } from "../components/table.tsx";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

const STATUS: Record<Check["status"], string> = { passed: "passed", failed: "failed", not_checked: "not checked" };

/** Shows the grader's checks, and each database field that differs from what the task expects. */
export function GradingCard({ diagnosis }: { diagnosis: Diagnosis }): ReactNode {
  const { differences = [] } = diagnosis;
  const checks = diagnosis.checks?.filter(({ rule }) => !rule) ?? [];
  if (checks.length + differences.length === 0) return null;
  return (
    <section className="card stack" aria-label="Grading">
      <h2>
        Grading <UncheckedBadge />
      </h2>
      <ul className="rows remarks">
        {checks.map(({ status, counts, message }) => (
          <li key={message}>
            <span className={`badge ${counts ? status : ""}`}>{STATUS[status]}</span>
            <p>
              {message} {!counts && <span className="muted">This does not count toward the reward.</span>}
            </p>
          </li>
        ))}
      </ul>
      {differences.length > 0 && (
        <Table
          label="Expected against actual"
          rows={differences}
          keyOf={({ table, id, field }) => `${table}/${id}/${field}`}
          columns={[
            [
              "Record",
              ({ table, id }) => (
                <>
                  {table} <code>{id}</code>
                </>
              ),
            ],
            ["Field", ({ field }) => (field ? <code>{field}</code> : "The whole record")],
            ["Expected", ({ expected }) => <JsonValue json={expected} />],
            ["Actual", ({ actual }) => <JsonValue json={actual} />],
            [
              "Set by",
              ({ action_sequence }) =>
                action_sequence === null ? (
                  <span className="muted">No action</span>
                ) : (
                  <ActionLink sequence={action_sequence} />
                ),
            ],
          ]}
        />
      )}
    </section>
  );
}
