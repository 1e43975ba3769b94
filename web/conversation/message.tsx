import { memo, type ReactNode } from "react";
import { ErrorBoundary } from "react-error-boundary";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { chatText } from "./markdown-tree.ts";
import { Marked } from "./marked.tsx";
import { rangesOf } from "./ranges.ts";

/** The parser takes quadratic time on some texts, so a longer one is shown as it was written. */
const MAX_MARKDOWN_CHARS = 10_000;

interface Props {
  text: string;
  quotes: string[];
  /** Whether the reader is near enough for the text to be worth parsing. */
  isNear: boolean;
}

/** Shows what a player wrote, as Markdown, with the quotes marked. */
export const Message = memo(({ text, quotes, isNear }: Props): ReactNode => {
  const ranges = rangesOf(text, quotes);
  const asWritten = (
    <p className="prose">
      <Marked text={text} ranges={ranges} />
    </p>
  );
  if (!isNear || text.length > MAX_MARKDOWN_CHARS) return <div className="message">{asWritten}</div>;
  return (
    <div className="message">
      {/* Thousands of nested quotations overflow the parser's stack. */}
      <ErrorBoundary fallback={asWritten}>
        <Markdown
          // A single tilde means "about", as in ~$50.
          remarkPlugins={[[remarkGfm, { singleTilde: false }]]}
          rehypePlugins={[[chatText, { source: text, ranges }]]}
        >
          {text}
        </Markdown>
      </ErrorBoundary>
    </div>
  );
});
