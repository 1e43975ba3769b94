import type { Play } from "../../core/episode/scenario.ts";
import type { Actor } from "../../core/protocol/action.ts";
import { rawMembers } from "../../core/protocol/json-members.ts";
import type { Changes } from "./database.ts";
import { argumentsOf } from "./grade.ts";
import type { Dict } from "./python/values.ts";

export interface State {
  split: string;
  task_id: string;
  /** An active run's evidence shows this state's digest. With this in it, `given` cannot be guessed from that. */
  task_digest: string;
  changes: Changes;
  /** Whether each of the task's outputs has been said. */
  given: boolean[];
  phase: "opening" | Actor;
  /** The customer's latest. */
  message: string | null;
  ending: {
    reason: "user_stop" | "transfer" | "tool_crashed" | "too_many_errors" | "action_limit";
    passed: boolean;
  } | null;
  /** In the second edition. */
  tally?: Tally;
}

export interface Tally {
  steps_left: number;
  errors: number;
  /** Whether each of the task's actions has been called. */
  matched: boolean[];
  /** Whose tool call the last action was. */
  calling: Actor | null;
}

/** A tool call's arguments, from their very text. They have been checked to be an object. */
export function exactArguments({ request, json }: Pick<Play, "request" | "json">): Dict {
  const text = typeof request.arguments === "string" ? request.arguments : rawMembers(json).get("arguments");
  return argumentsOf({ arguments: !text?.trim() || text === "null" ? "{}" : text });
}
