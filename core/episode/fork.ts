import { readArchivedTrace } from "../../store/archive.ts";
import type { Database } from "../../store/database.ts";
import type { Actor } from "../protocol/action.ts";
import { withoutMember } from "../protocol/json-members.ts";
import { parseJson } from "../protocol/parse-json.ts";
import type { ForkPoint } from "../protocol/run.ts";
import { actionsOf, type TraceEntry } from "../protocol/trace.ts";

export interface Inherited {
  actor: Actor;
  json: string;
}

/** The bodies of the parent's actions before the fork, less their usage, which the parent has already paid. */
export function inheritedRequests(parentTrace: readonly TraceEntry[], { action_sequence }: ForkPoint): Inherited[] {
  return actionsOf(parentTrace)
    .slice(0, action_sequence - 1)
    .map(({ actor, request_json }) => ({ actor, json: withoutMember(request_json, "usage") }));
}

/** The Worker checked the parent's seal before it wrote the fork's row. */
export async function readInheritedRequests(db: Database, forkOf: ForkPoint): Promise<Inherited[]> {
  const traceJson = await readArchivedTrace(db, forkOf.run_id);
  if (traceJson === null) throw new Error("A fork's parent cannot be read.");
  return inheritedRequests(parseJson(traceJson) as TraceEntry[], forkOf);
}
