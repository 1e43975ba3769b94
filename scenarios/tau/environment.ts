import { type Changes, Database, withRecords } from "./database.ts";
import type { TaskContext } from "./domain.ts";
import { earlierCalls } from "./history.ts";
import { loads } from "./python/json.ts";
import { asDict, ToolError } from "./python/values.ts";
import { callTool, isWrite, runTool, type Tool, type ToolResult, toolsOf } from "./tool.ts";
import type { EnvironmentCall, Task } from "./wire.ts";

// A second-edition task may set up its database, and check it at the end, through functions that no player can call.

const initialChangesOfTask = new WeakMap<Task, Changes>();

/**
 * Returns the changes that a task's setup makes, cached per task. It does not look for a failure, since every setup was
 * checked when its data set was added.
 */
export function initialChanges(context: TaskContext): Changes {
  const changes = initialChangesOfTask.get(context.task) ?? Object.freeze(setUp(context).changes);
  initialChangesOfTask.set(context.task, changes);
  return changes;
}

/** Runs a task's setup calls and then the writes in its history, and stops at the first that goes wrong. */
export function setUp(context: TaskContext): { changes: Changes; failure?: string } {
  if (context.domain.outside) return { changes: withRecords(context, {}, context.task.initial_changes ?? []) };
  let changes: Changes = {};
  for (const call of context.task.setup ?? []) {
    const called = callFunction(context, changes, call);
    if (called.status !== "ok") return { changes, failure: `${call.name} fails with "${called.output}"` };
    ({ changes } = called);
  }
  return context.task.history || context.task.initial_data ? replayHistory(context, changes) : { changes };
}

/** Outputs are not compared, since their wording and a new bill's id may be upstream's. Success and failure must agree. */
function replayHistory(context: TaskContext, initial: Changes): { changes: Changes; failure?: string } {
  const { domain, tables, task } = context;
  let changes = initial;
  for (const { actor, name, arguments: given, output, error } of earlierCalls(task)) {
    if (!isWrite(toolsOf(domain, actor), name)) continue;
    const called = callTool(context, changes, name, asDict(loads(given)), actor);
    const hadFailed = error === true || output.startsWith("Error:");
    if (hadFailed !== (called.status !== "ok")) {
      const how = hadFailed ? "succeeds, but is recorded as failing" : `fails with "${called.output}"`;
      return { changes, failure: `the earlier call of ${name} ${how}` };
    }
    ({ changes } = called);
  }
  const db = new Database(domain, tables, changes);
  try {
    domain.sync?.(db);
    return { changes: db.changes() };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { changes, failure: `the two sides' records do not fit together: ${error.message}` };
  }
}

/** An assertion that throws does not hold. */
export function holds(
  context: TaskContext,
  changes: Changes,
  assertion: NonNullable<Task["assertions"]>[number],
): boolean {
  return callFunction(context, changes, assertion).output === String(assertion.expected);
}

export function assertionsHold(context: TaskContext, changes: Changes): boolean {
  return (context.task.assertions ?? []).every((assertion) => holds(context, changes, assertion));
}

export function callFunction(context: Omit<TaskContext, "task">, changes: Changes, call: EnvironmentCall): ToolResult {
  const found = findFunction(context.domain, call);
  if (!found) return { output: `Error: there is no function ${call.name}`, status: "unknown_tool", changes };
  return runTool(context, changes, found, asDict(loads(call.arguments)));
}

/** Finds the function that a setup call or an assertion names. It may also be one of that actor's ordinary tools. */
export function findFunction(domain: TaskContext["domain"], { actor, name }: EnvironmentCall): Tool | undefined {
  return [...(domain.functions?.[actor] ?? []), ...toolsOf(domain, actor)].find((tool) => tool.name === name);
}
