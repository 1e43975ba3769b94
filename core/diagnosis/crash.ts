import { isContextOverflow } from "../protocol/context-overflow.ts";
import { gist } from "../protocol/wording.ts";

/**
 * Classifies a run that ended as `agent_failed`. Returns the cause's code, a phrase for what the agent did, and a
 * one-line summary of the detail that the caller reported.
 */
export function readCrash(detail = ""): { code: string; what: string; said: string } {
  const said = gist(detail);
  return isContextOverflow(detail)
    ? { code: "context_overflow", what: "outgrew its model's context", said }
    : { code: "agent_failed", what: "crashed or hung", said };
}
