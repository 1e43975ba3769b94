import type { Failure } from "../core/protocol/failure.ts";

export class TavernBenchError extends Error {
  override readonly name: string = "TavernBenchError";
}

/** The host, the key or an argument cannot be right. Nothing was sent. */
export class ConfigurationError extends TavernBenchError {
  override readonly name = "ConfigurationError";
}

/** The lab gave no answer. A write may still have been applied. */
export class TransportError extends TavernBenchError {
  override readonly name = "TransportError";
}

/** Something answered, but not as the protocol says: a redirect, an HTML page, a wrong shape or a broken seal. */
export class ProtocolError extends TavernBenchError {
  override readonly name = "ProtocolError";
}

/** The lab refused the request. An action that the scenario refuses is not this: it is a receipt. */
export class TypedError extends TavernBenchError {
  override readonly name = "TypedError";
  readonly status: number;
  readonly failure: Failure;
  /** What the lab's log knows the request by. */
  readonly requestId: string | null;

  constructor(status: number, failure: Failure, requestId: string | null = null) {
    super(failure.message);
    this.status = status;
    this.failure = failure;
    this.requestId = requestId;
  }

  get code(): string {
    return this.failure.code;
  }
}
