import { serviceFailure } from "./failure.ts";

/** A request that carried an Idempotency-Key, and the first trace entry that it wrote. */
export interface RetryRecord {
  key: string;
  bodyHash: string;
  sequence: number;
}

export type Retry = Pick<RetryRecord, "key" | "bodyHash">;

export const IDEMPOTENCY_CONFLICT = serviceFailure(
  "idempotency_conflict",
  "This Idempotency-Key was already used with a different body. Use a new key for a new request.",
);
