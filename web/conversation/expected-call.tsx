import type { ReactNode } from "react";
import type { CallDifference } from "../../core/protocol/diagnosis.ts";
import { isMatch, type JsonTree, keysOf, memberOf, readTree, unmatchedParts } from "./json-tree.ts";
import type { Range } from "./ranges.ts";
import { CallRecord, Value } from "./record.tsx";

export type ExpectedCall = NonNullable<CallDifference["expected"]>;

/** Puts a call's arguments beside those that the task expects. Those that differ come first, and the rest are shown once. */
export function CallComparison({ made, expected }: { made: ExpectedCall; expected: ExpectedCall }): ReactNode {
  const [ours, theirs] = [readTree(made.arguments), readTree(expected.arguments)];
  if (!ours || !theirs)
    return (
      <>
        <CallRecord text={made.arguments} />
        <p className="muted">
          The task expects <code>{expected.name}</code>, with:
        </p>
        <CallRecord text={expected.arguments} />
      </>
    );
  const rows = keysOf(ours, theirs).map((key) => {
    const [sent, wanted] = [memberOf(ours, key), memberOf(theirs, key)];
    return { key, sent, wanted, parts: unmatchedParts(sent, wanted) };
  });
  const same = rows.filter(({ parts }) => isMatch(parts));
  return (
    <table className="record against" aria-label="The call against the expected one">
      <thead>
        <tr>
          <th scope="col">Argument</th>
          <th scope="col">The agent sent</th>
          <th scope="col">The task expects</th>
        </tr>
      </thead>
      <tbody>
        {made.name !== expected.name && (
          <tr className="differs">
            <th scope="row">the tool</th>
            <td className="sent">
              <mark>{made.name}</mark>
            </td>
            <td className="wanted">
              <mark>{expected.name}</mark>
            </td>
          </tr>
        )}
        {rows
          .filter(({ parts }) => !isMatch(parts))
          .map(({ key, sent, wanted, parts }) => (
            <tr key={key} className="differs">
              <th scope="row">{key}</th>
              <td className="sent">{shown(sent, parts[0])}</td>
              <td className="wanted">{shown(wanted, parts[1])}</td>
            </tr>
          ))}
      </tbody>
      {same.length > 0 && (
        <tbody>
          <tr className="heading-row">
            <th scope="rowgroup" colSpan={3}>
              The same in both
            </th>
          </tr>
          {same.map(({ key, sent }) => (
            <tr key={key}>
              <th scope="row">{key}</th>
              <td colSpan={2}>{shown(sent, [])}</td>
            </tr>
          ))}
        </tbody>
      )}
    </table>
  );
}

function shown(tree: JsonTree | undefined, ranges: Range[]): ReactNode {
  return tree ? <Value tree={tree} ranges={ranges} /> : <span className="muted">not given</span>;
}

export function MissingCalls({ calls }: { calls: ExpectedCall[] }): ReactNode {
  if (calls.length === 0) return null;
  return (
    <div className="missing stack">
      <h3>The task expects {calls.length === 1 ? "this change" : "these changes"}, which no call made</h3>
      {calls.map(({ name, arguments: given }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a task may expect the same call twice
        <div key={index}>
          <code>{name}</code>
          <CallRecord text={given} />
        </div>
      ))}
    </div>
  );
}
