import { sha256Hex } from "./digest.ts";

/**
 * The OpenTelemetry ids of a run's trace and of one span in it, by default the root. They depend on the run's id alone,
 * so an agent can name its parent span long before an export writes that span.
 */
export function spanIdsOf(runId: string, span = "root"): { traceId: string; spanId: string } {
  return { traceId: sha256Hex(runId).slice(0, 32), spanId: sha256Hex(`${runId} ${span}`).slice(0, 16) };
}

/** The W3C `traceparent` under which an agent's own spans join the run's exported trace. It is marked as sampled. */
export function traceparentOf(runId: string): string {
  const { traceId, spanId } = spanIdsOf(runId);
  return `00-${traceId}-${spanId}-01`;
}
