import { tellsOfOverflow } from "../protocol/context-overflow.ts";
import { gist } from "../protocol/wording.ts";

/** For a run that ended as `agent_failed`: a cause's code, what the agent did, and what its caller said of it. */
export function readCrash(detail = ""): { code: string; what: string; said: string } {
  const said = gist(detail);
  return tellsOfOverflow(detail)
    ? { code: "context_overflow", what: "outgrew its model's context", said }
    : { code: "agent_failed", what: "crashed or hung", said };
}
