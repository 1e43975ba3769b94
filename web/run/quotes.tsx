import { createContext, type ReactNode, use } from "react";
import { quotePlace } from "../../core/protocol/cause-wording.ts";
import type { Quote } from "../../core/protocol/diagnosis.ts";
import { isJsonQuote } from "../components/json-quote.ts";
import { ActionLink } from "./action-link.tsx";

/** Provides the function that opens the task's text at a quote. */
export const ShowQuote = createContext<(quote: Quote) => void>(() => {});

/** Lists a candidate's evidence, each quote with a link to where it comes from. */
export function Quotes({ quotes }: { quotes: Quote[] }): ReactNode {
  const show = use(ShowQuote);
  return (
    <ul className="quotes">
      {quotes.map((quote) => (
        <li key={`${quotePlace(quote)} ${quote.quote}`} className={isJsonQuote(quote.quote) ? "json" : undefined}>
          {quote.source === "action" ? (
            <ActionLink sequence={quote.action_sequence} />
          ) : (
            <a
              href={`#${quote.source}`}
              className="action-link"
              onClick={(event) => {
                event.preventDefault();
                // A copy counts as a change, so a second click scrolls there again.
                show({ ...quote });
              }}
            >
              {quotePlace(quote)}
            </a>
          )}
          <q>{withBold(quote.quote)}</q>
        </li>
      ))}
    </ul>
  );
}

/** A quote is a part of a message's Markdown. Bold is the only markup that is common in one, and is safe to read alone. */
function withBold(text: string): ReactNode {
  const parts = text.split("**");
  // The quote may end inside a pair, and a row of stars hides a card's digits.
  if (parts.length % 2 === 0 || text.includes("***")) return text;
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text never move
  return parts.map((part, index) => (index % 2 === 1 ? <strong key={index}>{part}</strong> : part));
}
