import type { ReactNode } from "react";
import type { CallDifference } from "../../core/protocol/diagnosis.ts";
import { isMatch, type JsonTree, keysOf, memberOf, readTree, unmatchedParts } from "./json-tree.ts";
import type { Range } from "./ranges.ts";
import { CallRecord, Value } from "./record.tsx";

export type ExpectedCall = NonNullable<CallDifference["expected"]>;

/** Puts a call's arguments beside those that the task expects. An argument on which they agree is shown once. */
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
        {keysOf(ours, theirs).map((key) => (
          <Argument key={key} name={key} sent={memberOf(ours, key)} wanted={memberOf(theirs, key)} />
        ))}
      </tbody>
    </table>
  );
}

interface ArgumentProps {
  name: string;
  sent: JsonTree | undefined;
  wanted: JsonTree | undefined;
}

function Argument({ name, sent, wanted }: ArgumentProps): ReactNode {
  const parts = unmatchedParts(sent, wanted);
  const shown = (tree: JsonTree | undefined, ranges: Range[]) =>
    tree ? <Value tree={tree} ranges={ranges} /> : <span className="muted">not given</span>;
  return isMatch(parts) ? (
    <tr>
      <th scope="row">{name}</th>
      <td colSpan={2}>{shown(sent, [])}</td>
    </tr>
  ) : (
    <tr className="differs">
      <th scope="row">{name}</th>
      <td className="sent">{shown(sent, parts[0])}</td>
      <td className="wanted">{shown(wanted, parts[1])}</td>
    </tr>
  );
}

export function MissingCalls({ calls }: { calls: ExpectedCall[] }): ReactNode {
  if (calls.length === 0) return null;
  return (
    <section className="missing stack" aria-label="Expected calls that were not made">
      <h3>The task also expects {calls.length === 1 ? "this change" : "these changes"}, which no call made</h3>
      {calls.map(({ name, arguments: given }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a task may expect the same call twice
        <div key={index}>
          <code>{name}</code>
          <CallRecord text={given} />
        </div>
      ))}
    </section>
  );
}
