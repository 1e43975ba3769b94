import type { ReactNode } from "react";
import { Copyable } from "../components/controls.tsx";
import { scrollIntoView } from "../components/write-error.tsx";

interface Props {
  label: string;
  /** The text that holds the secret. It is null if the first reply was lost, since a retry cannot get it again. */
  text: string | null;
  children: ReactNode;
}

export function ShownOnce({ label, text, children }: Props): ReactNode {
  if (text === null)
    return (
      <p className="error" ref={scrollIntoView}>
        The reply that held the secret was lost. Cancel that one, and make another.
      </p>
    );
  return (
    <section key={text} className="card stack" aria-label={label} ref={scrollIntoView}>
      <p>{children} It is not stored, and will not be shown again.</p>
      <Copyable text={text} />
    </section>
  );
}
