import type { Play } from "../../core/episode/scenario.ts";
import type { Actor } from "../../core/protocol/action.ts";
import { rawMembers } from "../../core/protocol/json-members.ts";
import type { Changes } from "./database.ts";
import { argumentsOf } from "./grade.ts";
import type { Dict } from "./python/values.ts";

export interface State {
  split: string;
  task_id: string;
  /**
   * An active run's evidence shows the digest of this state. Including the hidden task's digest stops an agent from
   * working out `given` by hashing guesses.
   */
  task_digest: string;
  changes: Changes;
  /** For each of the task's expected outputs, whether the agent has said it. */
  given: boolean[];
  /** Whose turn it is. "opening" is the customer's first turn. */
  phase: "opening" | Actor;
  /** The customer's latest message, or null before the first. */
  message: string | null;
  ending: {
    reason: "user_stop" | "transfer" | "tool_crashed" | "too_many_errors" | "action_limit";
    passed: boolean;
  } | null;
  /** Only the second edition keeps these counts. */
  tally?: Tally;
  /** Only with a difficult customer: how many of the agent's next actions count toward no limit. */
  free_actions?: number;
}

export interface Tally {
  steps_left: number;
  errors: number;
  /** For each of the task's reference actions, whether a matching call has been made. */
  matched: boolean[];
  /** Who made the last action, or null if it was a message. Further calls from the same message cost no steps. */
  calling: Actor | null;
}

/**
 * Parses a tool call's arguments from their original text, so that 10.0 stays a float. The caller must already have
 * checked that they are an object.
 */
export function exactArguments({ request, json }: Pick<Play, "request" | "json">): Dict {
  const text = typeof request.arguments === "string" ? request.arguments : rawMembers(json).get("arguments");
  return argumentsOf({ arguments: !text?.trim() || text === "null" ? "{}" : text });
}
