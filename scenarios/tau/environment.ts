import type { EnvironmentCall, Task } from "../../core/protocol/dataset.ts";
import type { Changes } from "./database.ts";
import type { World } from "./editions/edition.ts";
import { loads } from "./python/json.ts";
import { asDict } from "./python/values.ts";
import { type Called, runTool, type Tool, toolsOf } from "./tool.ts";

// A second-edition task may set its world up, and test it at the end, through functions that neither player can call.

const setUpWorlds = new WeakMap<Task, Changes>();

/** Worked out once for each task. A data set's setups were checked when it was added. */
export function initialChanges(world: World): Changes {
  const changes = setUpWorlds.get(world.task) ?? setUp(world).changes;
  setUpWorlds.set(world.task, changes);
  return changes;
}

/** It stops at a call that fails. */
export function setUp(world: World): { changes: Changes; failure?: string } {
  let changes: Changes = {};
  for (const call of world.task.setup ?? []) {
    const called = callFunction(world, changes, call);
    if (called.status !== "ok") return { changes, failure: `${call.name} fails with "${called.output}"` };
    ({ changes } = called);
  }
  return { changes };
}

/** An assertion that throws does not hold. */
export function holds(world: World, changes: Changes, assertion: NonNullable<Task["assertions"]>[number]): boolean {
  return callFunction(world, changes, assertion).output === String(assertion.expected);
}

export function assertionsHold(world: World, changes: Changes): boolean {
  return (world.task.assertions ?? []).every((assertion) => holds(world, changes, assertion));
}

export function callFunction(world: Omit<World, "task">, changes: Changes, call: EnvironmentCall): Called {
  const found = findFunction(world.domain, call);
  if (!found) return { output: `Error: there is no function ${call.name}`, status: "unknown_tool", changes };
  return runTool(world, changes, found, asDict(loads(call.arguments)));
}

/** Any of that side's tools will do too. */
export function findFunction(domain: World["domain"], { actor, name }: EnvironmentCall): Tool | undefined {
  return [...(domain.functions?.[actor] ?? []), ...toolsOf(domain, actor)].find((tool) => tool.name === name);
}
