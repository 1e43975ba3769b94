import type { RunView } from "../core/protocol/action.ts";
import type { Action } from "./wire.ts";

/** An agent that plays one run, an action at a time. */
export interface Agent {
  /** Returns the next action, or null to give up. In a fork, `view.history` starts with the inherited actions. */
  act(view: RunView): Action | null | Promise<Action | null>;
}
