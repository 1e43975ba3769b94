import type { Database } from "../migrations/database.ts";
import { parseJson, parseJsonObject } from "../protocol/parse-json.ts";
import type { ForkPoint } from "../protocol/run.ts";
import { actionsOf, type TraceEntry } from "../protocol/trace.ts";
import { readArchivedTrace } from "./archive.ts";

/** The bodies of the parent's actions before the fork, less their usage, which the parent has already paid. */
export function inheritedRequests(parentTrace: readonly TraceEntry[], { action_sequence }: ForkPoint): string[] {
  return actionsOf(parentTrace)
    .slice(0, action_sequence - 1)
    .map(({ request_json }) => {
      const { usage, ...rest } = parseJsonObject(request_json) ?? {};
      return usage === undefined ? request_json : JSON.stringify(rest);
    });
}

/** The Worker checked the parent's seal before it wrote the fork's row. */
export async function readInheritedRequests(db: Database, forkOf: ForkPoint): Promise<string[]> {
  const traceJson = await readArchivedTrace(db, forkOf.run_id);
  if (traceJson === null) throw new Error("A fork's parent cannot be read.");
  return inheritedRequests(parseJson(traceJson) as TraceEntry[], forkOf);
}
