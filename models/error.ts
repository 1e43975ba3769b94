export type ModelFault =
  /** The provider is rate-limiting or overloaded, so a retry may work. */
  | "busy"
  /** The attempt timed out, and a retry may work. */
  | "slow"
  /** No connection was made. A retry may work, though a server that has never answered suggests a wrong address. */
  | "unreachable"
  /** Every call will fail the same way: a wrong key, no credit, no such model. */
  | "refused"
  /** This request was turned down, for a reason that is not known to be the model's. */
  | "rejected"
  /** The conversation is too long for the model's context window. */
  | "context_overflow"
  /** The model wrote a tool call that its server could not parse. */
  | "malformed_call";

/** A model call failed. The message has keys masked, so it is safe to show and to record. */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly fault: ModelFault;
  /** The minimum wait that the provider asked for before a retry, or 0 if it named none. */
  readonly waitMs: number;

  constructor(fault: ModelFault, message: string, waitMs = 0) {
    super(message);
    this.fault = fault;
    this.waitMs = waitMs;
  }
}
