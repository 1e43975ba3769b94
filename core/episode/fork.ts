import type { Actor } from "../protocol/action.ts";
import { withoutMember } from "../protocol/json-members.ts";
import type { ForkPoint } from "../protocol/run.ts";
import { actionsOf, type TraceEntry } from "../protocol/trace.ts";

export interface InheritedRequest {
  actor: Actor;
  json: string;
  toolResultJson?: string;
}

/** The parent's requests before the fork point. Their `usage` is removed, since it already counts for the parent. */
export function inheritedRequests(
  parentTrace: readonly TraceEntry[],
  { action_sequence }: ForkPoint,
): InheritedRequest[] {
  return actionsOf(parentTrace)
    .slice(0, action_sequence - 1)
    .map(({ actor, request_json, tool_result_json }) => ({
      actor,
      json: withoutMember(request_json, "usage"),
      toolResultJson: tool_result_json,
    }));
}
