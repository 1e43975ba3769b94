import { createContext, type ReactNode, use } from "react";
import { quotePlace } from "../../core/protocol/cause-wording.ts";
import type { Quote } from "../../core/protocol/diagnosis.ts";
import { ActionLink } from "./action-link.tsx";

/** A quote of JSON is hard to read, so it gets one line. Its link leads to the whole. */
const JSON_START = /^\[?\{"|^"\w+": /;

/** Provides the function that opens the task's text at a quote. */
export const ShowQuote = createContext<(quote: Quote) => void>(() => {});

/** Lists a candidate's evidence, each quote with a link to where it comes from. */
export function Quotes({ quotes }: { quotes: Quote[] }): ReactNode {
  const show = use(ShowQuote);
  return (
    <ul className="quotes">
      {quotes.map((quote) => (
        <li key={`${quotePlace(quote)} ${quote.quote}`} className={JSON_START.test(quote.quote) ? "json" : undefined}>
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
          <q>{quote.quote}</q>
        </li>
      ))}
    </ul>
  );
}
