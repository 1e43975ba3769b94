import { type ReactNode, useLayoutEffect, useRef } from "react";
import type { Quote } from "../../core/protocol/diagnosis.ts";
import { Marked } from "./marked.tsx";
import { rangesOf } from "./ranges.ts";

/** Keeps what the customer was told in view, scrolled to the part that the diagnosis quotes. */
export function Instruction({ text, quotes }: { text: string; quotes: Quote[] }): ReactNode {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const [card, mark] = [ref.current, ref.current?.querySelector("mark")];
    if (card && mark && mark.offsetTop + mark.offsetHeight > card.clientHeight)
      card.scrollTop = mark.offsetTop - card.clientHeight / 3;
  }, []);
  const ranges = rangesOf(
    text,
    quotes.map(({ quote }) => quote),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the card to scroll it
    <section className="instruction card" aria-label="The customer's instruction" tabIndex={0} ref={ref}>
      <h2>
        The customer's instruction <span className="muted">which the agent never sees</span>
      </h2>
      <p className="prose">
        <Marked text={text} ranges={ranges} />
      </p>
    </section>
  );
}
