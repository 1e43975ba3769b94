import type { RunView } from "../core/protocol/action.ts";
import type { Action } from "./wire.ts";

/** A player of one run. */
export interface Agent {
  /** The next action, or null to give up. In a fork, `history` starts with the inherited actions. */
  act(view: RunView): Action | null | Promise<Action | null>;
}
