import { diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";

/** Texts that differ by more words than this are shown unmarked, which bounds the time that the comparison takes. */
const MAX_EDITS = 200;

/** Shows `text`, with the words that `other` lacks marked. */
export function MarkedChanges({ text, other }: { text: string; other: string }): ReactNode {
  const parts = useMemo(
    () => (text === other ? undefined : diffWordsWithSpace(other, text, { maxEditLength: MAX_EDITS })),
    [text, other],
  );
  let offset = 0;
  const shown = parts
    ?.filter(({ removed }) => !removed)
    .map(({ added, value }) => {
      offset += value.length;
      return added ? <mark key={offset}>{value}</mark> : value;
    });
  return <code className="prose">{shown ?? text}</code>;
}
