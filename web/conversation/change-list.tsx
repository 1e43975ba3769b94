import type { ReactNode } from "react";
import type { Change } from "../../core/protocol/diagnosis.ts";
import { readTree } from "./json-tree.ts";
import { Value } from "./record.tsx";

/** Shows what a call did to the database, under the name of each record that it touched. */
export function ChangeList({ changes }: { changes: Change[] }): ReactNode {
  const records = Map.groupBy(changes, ({ table, id }) => `${table} ${id}`);
  return [...records].map(([record, fields]) => (
    <div key={record} className="record">
      <code>{record}</code>
      <dl>
        {fields.map(({ field, before, after }) => (
          <div key={field}>
            <dt>{field || "the record"}</dt>
            <dd className="change">
              {before === null ? <span className="muted">added</span> : <Json text={before} />}
              {before !== null && <span>→</span>}
              {after === null ? <span className="muted">removed</span> : <Json text={after} />}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  ));
}

function Json({ text }: { text: string }): ReactNode {
  // The brackets let a bare string or number be read too.
  const tree = readTree(`[${text}]`)?.members[0]?.value;
  return tree ? <Value tree={tree} ranges={[]} /> : <code>{text}</code>;
}
