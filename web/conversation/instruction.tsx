import { type ReactNode, useLayoutEffect, useRef } from "react";
import type { Quote } from "../../core/protocol/diagnosis.ts";
import { Marked } from "./marked.tsx";
import { rangesOf } from "./ranges.ts";

const REASON_HEADING = "Reason for call:";

/** Keeps what the customer was told in view, scrolled to the part that the diagnosis quotes, or else past the persona. */
export function Instruction({ text, quotes }: { text: string; quotes: Quote[] }): ReactNode {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const card = ref.current;
    const reason = [...(card?.querySelectorAll("p") ?? [])].find(({ textContent }) => textContent === REASON_HEADING);
    const first = card?.querySelector("mark") ?? reason;
    if (card && first && first.offsetTop > card.clientHeight / 2)
      card.scrollTop = first.offsetTop - card.clientHeight / 4;
  }, []);
  const ranges = rangesOf(
    text,
    quotes.map(({ quote }) => quote),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the card to scroll it
    <section className="instruction card" aria-label="The customer's instruction" tabIndex={0} ref={ref}>
      <h2>
        The customer's instruction <span className="muted">(private)</span>
      </h2>
      {[...text.matchAll(/\S.*/g)].map(({ 0: line, index }) => (
        // The second edition's instructions have headings, such as "Reason for call:".
        <p key={index} className={/^[\w ]{1,30}:$/.test(line) ? "muted" : undefined}>
          <Marked text={line} ranges={ranges} from={index} />
        </p>
      ))}
    </section>
  );
}
