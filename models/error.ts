export type ModelFault =
  /** May pass: a rate limit or an overload. */
  | "busy"
  | "slow"
  /** May pass too, though a server that never answered is more likely a wrong address. */
  | "unreachable"
  /** Every call will fail the same way: a wrong key, no credit, no such model. */
  | "refused"
  /** This request was turned down, for a reason that is not known to be the model's. */
  | "rejected"
  | "context_overflow"
  /** The model wrote a tool call that its server could not parse. */
  | "malformed_call";

/** Its message holds no key. */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly fault: ModelFault;
  /** The least that the provider asked us to wait. */
  readonly waitMs: number;

  constructor(fault: ModelFault, message: string, waitMs = 0) {
    super(message);
    this.fault = fault;
    this.waitMs = waitMs;
  }
}
