import type { ReactNode } from "react";
import type { Check } from "../../core/protocol/diagnosis.ts";
import { counted } from "../../core/protocol/wording.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Table } from "../components/table.tsx";
import { Fold } from "../conversation/fold.tsx";
import { readTree } from "../conversation/json-tree.ts";
import { CallRecord } from "../conversation/record.tsx";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

const STATUS: Record<Check["status"], string> = { passed: "passed", failed: "failed", not_checked: "not checked" };
/** A record or a list that is longer than this is folded. */
const SHORT_JSON_CHARS = 120;

/** Shows the grader's checks, and each database field that differs from what the task expects. */
export function GradingCard({ diagnosis }: { diagnosis: Diagnosis }): ReactNode {
  const { differences = [] } = diagnosis;
  const checks = diagnosis.checks?.filter(({ rule }) => !rule) ?? [];
  if (checks.length + differences.length === 0) return null;
  return (
    <section className="card stack grading" aria-label="Grading">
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
          stacks
          rows={differences}
          keyOf={({ table, id, field }) => `${table}/${id}/${field}`}
          columns={[
            [
              "Record and field",
              ({ table, id, field }) => (
                <>
                  {table} <code>{id}</code>
                  <div>{field ? <code>{field}</code> : <span className="muted">the whole record</span>}</div>
                </>
              ),
            ],
            ["Expected", ({ expected }) => <FieldValue json={expected} />],
            ["Actual", ({ actual }) => <FieldValue json={actual} />],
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

/** A short value stays JSON, in which "5" and 5 can be told apart. `json` is null if the field is absent. */
function FieldValue({ json }: { json: string | null }): ReactNode {
  if (json === null) return <span className="muted">absent</span>;
  const tree = json.length > SHORT_JSON_CHARS && readTree(json);
  if (!tree) return <code>{json}</code>;
  const size = counted(tree.members.length, tree.kind === "array" ? "item" : "field");
  return <Fold summary={() => size} body={() => <CallRecord text={json} />} />;
}
