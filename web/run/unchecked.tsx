import { createContext, type ReactNode, use } from "react";

/** True where the diagnosis and the notes come from a file. The seal does not cover them, so anyone may have edited them. */
export const IsUnchecked = createContext(false);

/** Goes beside each part of the page that shows something of a file's diagnosis or notes. */
export function UncheckedBadge({ children = "unchecked" }: { children?: string }): ReactNode {
  return (
    use(IsUnchecked) && (
      <span className="badge unscored" title="This is the file's word, and the seal does not cover it.">
        {children}
      </span>
    )
  );
}

export function UncheckedNotice(): ReactNode {
  return (
    use(IsUnchecked) && (
      <p className="muted">
        <UncheckedBadge /> This diagnosis is the file's word, and the seal does not cover it.{" "}
        <code>tavernbench verify</code> recomputes it from an exported run.
      </p>
    )
  );
}
