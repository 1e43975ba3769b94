import { type ReactNode, useMemo } from "react";
import { isLeaf, type JsonTree, type Leaf, readTree } from "./json-tree.ts";
import { Marked } from "./marked.tsx";
import { overlaps, type Range, rangesOf } from "./ranges.ts";

/** Shows a call's arguments or result: as labelled fields if the text is JSON, and otherwise as it is. */
export function CallRecord({ text, quotes = [] }: { text: string; quotes?: string[] }): ReactNode {
  const tree = useMemo(() => readTree(text), [text]);
  const ranges = rangesOf(text, quotes);
  return (
    <div className="record">
      {tree ? (
        <Value tree={tree} ranges={ranges} />
      ) : (
        <p className="prose">
          {text === "" ? <span className="muted">empty</span> : <Marked text={text} ranges={ranges} />}
        </p>
      )}
    </div>
  );
}

export function Value({ tree, ranges }: { tree: JsonTree; ranges: Range[] }): ReactNode {
  if (isLeaf(tree)) return <LeafValue leaf={tree} ranges={ranges} />;
  const { kind, members } = tree;
  if (members.length === 0) return <span className="muted">{overlaps(tree, ranges) ? <mark>none</mark> : "none"}</span>;
  if (kind === "array")
    return (
      <ul className={isShort(tree) ? "values" : "items"}>
        {members.map(({ value }) => (
          <li key={value.start}>
            <Value tree={value} ranges={ranges} />
          </li>
        ))}
      </ul>
    );
  return (
    <dl>
      {members.map(({ key, value }) => (
        <div key={value.start} className={isShort(value) ? undefined : "nested"}>
          <dt>{key}</dt>
          <dd>
            <Value tree={value} ranges={ranges} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Whether a value can share a line with its neighbours. */
function isShort(tree: JsonTree): boolean {
  return isLeaf(tree) || tree.members.every(({ value }) => tree.kind === "array" && isLeaf(value));
}

function LeafValue({ leaf, ranges }: { leaf: Leaf; ranges: Range[] }): ReactNode {
  const { kind, text, start, end } = leaf;
  // A string's characters have their own places only if none of them was escaped.
  if (kind === "string" && text !== "" && text.length === end - start - 2)
    return (
      <span className={kind}>
        <Marked text={text} ranges={ranges} from={start + 1} />
      </span>
    );
  const shown = text === "" ? '""' : text;
  return <span className={kind}>{overlaps(leaf, ranges) ? <mark>{shown}</mark> : shown}</span>;
}
