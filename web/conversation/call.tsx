import type { ReactNode } from "react";
import { outputOf } from "../../core/protocol/action.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { counted } from "../../core/protocol/wording.ts";
import { MarkedChanges } from "../run/marked-changes.tsx";
import type { Annotations } from "./annotations.ts";
import { ChangeList } from "./change-list.tsx";
import { CallComparison } from "./expected-call.tsx";
import { Fold } from "./fold.tsx";
import { leavesOf, readTree } from "./json-tree.ts";
import { CallRecord } from "./record.tsx";

/** A result that is no longer than this needs no fold of its own. */
const SHORT_CHARS = 240;

interface Props {
  action: RecordedAction;
  /** In an imported run, the output that the player really saw, if the replay gives another. */
  recorded: string | undefined;
  annotations: Annotations;
  /** Whether the call is open until the reader folds it. */
  startsOpen: boolean;
}

/** A call as one line, which unfolds to its arguments, its result and what it changed. */
export function Call({ action, recorded, annotations, startsOpen }: Props): ReactNode {
  const { name, given } = callOf(action);
  const { expected, quotes, changes } = annotations;
  const output = recorded ?? resultOf(action);
  const ofResult = [...new Set(quotes)].filter((quote) => !given.includes(quote) && output.includes(quote));
  const isShort = output.length <= SHORT_CHARS;
  const summary = (isOpen: boolean) => (
    <>
      <code className="tool">{quotes.includes(name) ? <mark>{name}</mark> : name}</code>
      {!isOpen && <span className="preview">{previewOf(given)}</span>}
      {!isOpen && isShort && output !== "" && <span className="preview">→ {previewOf(output)}</span>}
      {!isOpen && ofResult.map((quote) => <mark key={quote}>{quote}</mark>)}
    </>
  );
  const result = () => <CallRecord text={output} quotes={quotes} />;
  const body = () => (
    <>
      {expected ? (
        <CallComparison made={{ name, arguments: given }} expected={expected} />
      ) : (
        !["", "{}"].includes(given) && <CallRecord text={given} quotes={quotes} />
      )}
      {isShort ? (
        <div className="result">
          <span className="muted">Result</span>
          {result()}
        </div>
      ) : (
        // A write answers with the whole record, of which only the changes are news.
        <Fold startsOpen={changes.length === 0 || ofResult.length > 0} summary={() => "Result"} body={result} />
      )}
      {changes.length > 0 && (
        <Fold
          startsOpen={!expected && changes.every(({ before, after }) => `${before}${after}`.length <= SHORT_CHARS)}
          summary={() => `${counted(changes.length, "change")} to the database`}
          body={() => <ChangeList changes={changes} />}
        />
      )}
      {recorded !== undefined && (
        <Fold
          summary={() => "The replay gives another result"}
          body={() => <BothResults recorded={recorded} replayed={outputOf(action.response)} />}
        />
      )}
    </>
  );
  return <Fold className="call" startsOpen={startsOpen} summary={summary} body={body} />;
}

function BothResults({ recorded, replayed }: { recorded: string; replayed: string }): ReactNode {
  return (
    <>
      <p>
        As recorded: <MarkedChanges text={recorded} other={replayed} />
      </p>
      <p>
        As replayed: <MarkedChanges text={replayed} other={recorded} />
      </p>
    </>
  );
}

/** Reads any request as a call, since an agent may name a tool as the action, and may send what is no action at all. */
export function callOf({ request }: RecordedAction): { name: string; given: string } {
  const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value ?? {}));
  if (request.action === "call_tool")
    return { name: asText(request.name ?? "(no name)"), given: asText(request.arguments) };
  const { action = "(no action)", actor, content, reasoning, usage, source_index, context, ...parameters } = request;
  return { name: asText(action), given: asText(parameters) };
}

function resultOf({ response }: RecordedAction): string {
  if (!response.ok) return outputOf(response) || response.failure.message;
  return typeof response.result.output === "string" ? response.result.output : JSON.stringify(response.result);
}

function previewOf(text: string): string {
  const tree = readTree(text);
  if (!tree) return text;
  const values = tree.members.map(({ value }) => leavesOf(value));
  return values.length === 0 && tree.kind === "array"
    ? "none"
    : values.map((leaves) => leaves.map((leaf) => leaf.text).join(" ")).join(" · ");
}
