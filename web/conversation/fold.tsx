import { type ReactNode, useState } from "react";

interface FoldProps {
  className?: string;
  startsOpen?: boolean;
  summary(isOpen: boolean): ReactNode;
  /** It is called only while the fold is open, so a long run's folded records cost nothing. */
  body(): ReactNode;
}

/** The reader's choice holds until `startsOpen` changes, as it does when the action is selected. */
export function Fold({ className = "", startsOpen = false, summary, body }: FoldProps): ReactNode {
  const [choice, choose] = useState<boolean>();
  const [wasOpen, setWasOpen] = useState(startsOpen);
  if (wasOpen !== startsOpen) {
    setWasOpen(startsOpen);
    choose(undefined);
  }
  const isOpen = choice ?? startsOpen;
  return (
    <details
      className={`fold ${className}`}
      open={isOpen}
      onToggle={({ currentTarget: { open } }) => open !== isOpen && choose(open)}
    >
      <summary>{summary(isOpen)}</summary>
      {isOpen && <div className="stack">{body()}</div>}
    </details>
  );
}
