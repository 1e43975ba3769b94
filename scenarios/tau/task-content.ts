import { digestOf } from "../../core/protocol/digest.ts";
import { rawMembers } from "../../core/protocol/json-members.ts";
import type { Task } from "./wire.ts";

const digests = new WeakMap<Task, string>();

/**
 * A digest of what a task asks and how it is graded. It leaves out what one task may have differently in two data sets:
 * its id, its script, the error limit that an import took from its file, the order of a call's arguments,
 * and what a team's own tools gave for it.
 */
export function contentDigest(task: Task): string {
  const { id: _id, script: _script, max_errors: _limit, actions, setup = [], assertions = [], ...rest } = task;
  const digest =
    digests.get(task) ?? digestOf([rest, ...[actions, setup, assertions].map((calls) => calls.map(unordered))]);
  digests.set(task, digest);
  return digest;
}

function unordered({ result: _result, ...call }: Pick<Task["actions"][number], "arguments" | "result">): object {
  return { ...call, arguments: Object.fromEntries(rawMembers(call.arguments)) };
}
