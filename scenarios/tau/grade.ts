import { TRANSFER } from "./common-tools.ts";
import { type Changes, differingKeys } from "./database.ts";
import type { TaskContext } from "./domain.ts";
import { initialChanges } from "./environment.ts";
import { loads } from "./python/json.ts";
import { asDict, type Dict, equal } from "./python/values.ts";
import { runTool, type ToolResult, toolsOf, withResult } from "./tool.ts";
import type { Task } from "./wire.ts";

/** One of a task's reference actions, as it went when played on a fresh database. */
export interface ReferenceStep extends ToolResult {
  name: string;
  actor?: "user";
  /** The arguments stay JSON text, since a tool may keep and mutate the parsed values. */
  arguments: string;
  before: Changes;
}

export interface Reference {
  steps: ReferenceStep[];
  /** The database that a passing run leaves. */
  changes: Changes;
}

export function argumentsOf({ arguments: json }: { arguments: string }): Dict {
  return asDict(loads(json));
}

/**
 * Plays a task's reference actions from its initial database, and carries on past any that fail. Lookups change
 * nothing, so they are played only if `withLookups` is set. As upstream, the domain's `sync` does not run between
 * steps. A team's own tools are not run: each action has the result that its runner got.
 */
export function playReference(context: TaskContext, { withLookups = false } = {}): Reference {
  const unsynced = { ...context, domain: { ...context.domain, sync: undefined } };
  const steps: ReferenceStep[] = [];
  let changes = initialChanges(context);
  for (const { result, ...action } of context.task.actions) {
    const tool = toolsOf(context.domain, action.actor).find(({ name }) => name === action.name);
    if (!tool || (tool.name === TRANSFER && !result) || !(withLookups || tool.kind === "write")) continue;
    const called = result
      ? withResult(context, changes, result)
      : runTool(unsynced, changes, tool, argumentsOf(action));
    steps.push({ ...action, ...called, before: changes });
    ({ changes } = called);
  }
  return { steps, changes };
}

export function isExpectedDatabase(context: TaskContext, changes: Changes): boolean {
  return differingKeys(context, playReference(context).changes, changes).length === 0;
}

/** Normalizes a message as the grader does before it searches for an expected output. */
export function searchable(message: string): string {
  return message.toLowerCase().replaceAll(",", "");
}

/** Whether a message contains an expected output. Word boundaries are ignored, so "2024" contains the answer "4". */
export function gives(message: string, output: string): boolean {
  return searchable(message).includes(output.toLowerCase());
}

/** For each of the task's outputs, whether it has been given, now that the agent has said `message`. */
export function markOutputsSaid({ outputs }: Task, given: boolean[], message: string): boolean[] {
  return outputs.map((output, index) => given[index] || gives(message, output));
}

/**
 * Whether a call matches an expected action. Without `compare_args`, only the arguments that the call gave are
 * compared, so a call with no arguments matches by name alone.
 */
export function matchesAction(action: Task["actions"][number], name: string, given: Dict): boolean {
  if (action.name !== name) return false;
  const expected = argumentsOf(action);
  return (action.compare_args ?? [...given.keys()]).every((key) => equal(given.get(key), expected.get(key)));
}

/**
 * Returns the natural-language assertions that a judge must find met, or none if they do not count toward the reward.
 */
export function judgedAssertions({ reward_basis, nl_assertions = [] }: Task): string[] {
  return reward_basis?.includes("NL_ASSERTION") ? nl_assertions : [];
}

/** The reference's steps that changed the database, each with its arguments parsed afresh. */
export function writesOf({ steps }: Reference): (ReferenceStep & { given: Dict })[] {
  return steps
    .filter(({ before, changes }) => before !== changes)
    .map((step) => ({ ...step, given: argumentsOf(step) }));
}
