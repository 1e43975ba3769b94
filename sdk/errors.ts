import type { Failure } from "../core/protocol/failure.ts";

/** The base class of the errors that the SDK throws. */
export class TavernBenchError extends Error {
  override readonly name: string = "TavernBenchError";
}

/** The host, the API key or an argument is invalid. No request was sent. */
export class ConfigurationError extends TavernBenchError {
  override readonly name = "ConfigurationError";
}

/** The lab could not be reached, or did not reply in time. A write may still have been applied. */
export class TransportError extends TavernBenchError {
  override readonly name = "TransportError";
}

/** The reply broke the protocol: it was a redirect, was not JSON, had the wrong shape, or held a broken seal. */
export class ProtocolError extends TavernBenchError {
  override readonly name = "ProtocolError";
}

/** The lab refused the request. An action that the scenario refuses is reported in its receipt instead. */
export class TypedError extends TavernBenchError {
  override readonly name = "TypedError";
  /** The HTTP status of the reply. */
  readonly status: number;
  /** The lab's account of the failure, including whether it is retryable. */
  readonly failure: Failure;
  /** The id of the request in the lab's log, or null if the reply had no X-Request-Id header. */
  readonly requestId: string | null;
  /**
   * True when this refused a retry, and an earlier attempt whose reply was lost may have been applied. That can happen
   * only to a deletion, or to a request that carries a password.
   */
  mayHaveApplied = false;

  constructor(status: number, failure: Failure, requestId: string | null = null) {
    super(failure.message);
    this.status = status;
    this.failure = failure;
    this.requestId = requestId;
  }

  /** The failure's stable code, such as `rate_limited`. Branch on this rather than on the message. */
  get code(): string {
    return this.failure.code;
  }
}
