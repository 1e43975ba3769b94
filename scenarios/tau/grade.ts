import type { Task } from "../../protocol/dataset.ts";
import { TRANSFER } from "./common-tools.ts";
import { type Changes, differingKeys, type Tables } from "./database.ts";
import { loads } from "./python/json.ts";
import { asDict, type Dict } from "./python/values.ts";
import { type Called, callTool, type Tool } from "./tool.ts";

/** One of a task's reference actions, as it went when played on a fresh database. */
export interface ReferenceStep extends Called {
  name: string;
  /** As text, since a tool may keep and change what it is given. */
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

/** Errors are passed over. Lookups change nothing, so they are played only `withLookups`. */
export function playReference(tools: Tool[], tables: Tables, task: Task, { withLookups = false } = {}): Reference {
  const playable = tools.filter(({ name, kind }) => name !== TRANSFER && (withLookups || kind === "write"));
  const steps: ReferenceStep[] = [];
  let changes: Changes = {};
  for (const action of task.actions.filter(({ name }) => playable.some((tool) => tool.name === name))) {
    const called = callTool(tools, tables, changes, action.name, argumentsOf(action));
    steps.push({ ...action, ...called, before: changes });
    ({ changes } = called);
  }
  return { steps, changes };
}

/** A message as the grader searches it. */
export function searchable(message: string): string {
  return message.toLowerCase().replaceAll(",", "");
}

/** With no regard for word boundaries: 2024 gives the answer 4. */
export function gives(message: string, output: string): boolean {
  return searchable(message).includes(output.toLowerCase());
}

/** `given` has a flag for each of the task's outputs. */
export function passes(tools: Tool[], tables: Tables, task: Task, changes: Changes, given: boolean[]): boolean {
  return (
    given.every(Boolean) && differingKeys(tables, playReference(tools, tables, task).changes, changes).length === 0
  );
}

export function passesIdle(tools: Tool[], tables: Tables, task: Task): boolean {
  return passes(
    tools,
    tables,
    task,
    {},
    task.outputs.map(() => false),
  );
}

/** The reference's steps that changed the database, each with its arguments parsed afresh. */
export function writesOf({ steps }: Reference): (ReferenceStep & { given: Dict })[] {
  return steps
    .filter(({ before, changes }) => before !== changes)
    .map((step) => ({ ...step, given: argumentsOf(step) }));
}
