import type { RetryRecord } from "../protocol/idempotency.ts";
import type { Run } from "../protocol/run.ts";

/** A run's evidence, wherever it is kept. */
export interface Snapshot {
  run: Run;
  traceJson: string;
  sealedSha256: string | null;
  retries: RetryRecord[];
}
