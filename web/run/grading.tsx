import type { ReactNode } from "react";
import type { Check, Diagnosis } from "../../protocol/diagnosis.ts";
import { ActionLink } from "./action-link.tsx";

const STATUS: Record<Check["status"], string> = { passed: "passed", failed: "failed", not_checked: "not checked" };

/** What the grader checked, and each field of the database that is not as the task expects. */
export function GradingCard({ runId, diagnosis }: { runId: string; diagnosis: Diagnosis }): ReactNode {
  const { checks, differences = [] } = diagnosis;
  if (!checks) return null;
  return (
    <section className="card stack" aria-label="Grading">
      <h2>Grading</h2>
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
        <div className="table">
          <table aria-label="Expected against actual">
            <thead>
              <tr>
                <th>Record</th>
                <th>Field</th>
                <th>Expected</th>
                <th>Actual</th>
                <th>Set by</th>
              </tr>
            </thead>
            <tbody>
              {differences.map(({ table, id, field, expected, actual, action_sequence }) => (
                <tr key={`${table}/${id}/${field}`}>
                  <td>
                    {table} <code>{id}</code>
                  </td>
                  <td>{field ? <code>{field}</code> : "The whole record"}</td>
                  <Value json={expected} />
                  <Value json={actual} />
                  <td>
                    {action_sequence === null && <span className="muted">No action</span>}
                    <ActionLink runId={runId} sequence={action_sequence} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </section>
  );
}

function Value({ json }: { json: string | null }): ReactNode {
  return <td>{json === null ? <span className="muted">Absent</span> : <code>{json}</code>}</td>;
}
