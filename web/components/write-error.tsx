import type { ReactNode } from "react";
import { ProtocolError, TransportError, TypedError } from "../../sdk/errors.ts";

export interface WriteErrorProps {
  error: Error | null;
  /** What to say when the write may have been applied. It is null for a request that saves nothing. */
  ifUnsure?: string | null;
  /** What comes before the error's message. */
  lead?: string;
  /** Renders more under the message. */
  explain?(error: Error): ReactNode;
}

/** Says why a write failed, and scrolls that into view. */
export function WriteError({ error, ifUnsure = "Reload the page to see.", lead, explain }: WriteErrorProps): ReactNode {
  if (!error) return null;
  const isUnanswered = error instanceof TransportError || error instanceof ProtocolError;
  const isUnsure = ifUnsure !== null && (isUnanswered || (error instanceof TypedError && error.mayHaveApplied));
  return (
    <div className="error" role="alert" ref={scrollIntoView}>
      {lead}{" "}
      {isUnsure
        ? `${isUnanswered ? error.message : "The lab's reply was lost."} This may have been saved. ${ifUnsure}`
        : error.message}
      {explain?.(error)}
    </div>
  );
}

/** As a ref, this brings an element into view when it appears. */
export function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
