import { basename } from "node:path";
import { canonicalJson, sameJson } from "../../../core/protocol/canonical-json.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import { guessDomain } from "./guess-domain.ts";
import type { ParsedRun, Results } from "./results.ts";
import { differingField } from "./task-copies.ts";

const FROM_A_MODEL_FAMILY =
  /(?:gpt|claude|sonnet|opus|haiku|gemini|gemma|grok|qwen|llama|mistral|deepseek|kimi|glm|\bo\d).{0,200}/;
const NAMES_A_PART = /[-_. ](?:part|shard|chunk|batch|trial|run|seed|range|task)/;

interface Group {
  kind: string;
  parts: Results[];
  tasks: Map<string, Task>;
  /** The hash of the run in each task's trial. */
  slots: Map<string, string>;
}

/**
 * Joins the results that belong in one set: those of one agent, on the same tasks under the same conditions. Files that
 * do not say which model played are taken to be of different agents if their names suggest so, or if they both have the
 * same trial of a task.
 */
export function groupResults(all: Results[]): Results[] {
  const groups: Group[] = [];
  for (const results of all) {
    const [kind, tasks] = [kindOf(results), results.tasks(new Set(results.runs.map(({ task_id }) => task_id)))];
    const isNamed = results.conditions !== undefined || results.agent.model !== undefined;
    const fits = (group: Group) =>
      group.kind === kind &&
      group.parts.every((part) => haveSameLogTasks(part, results)) &&
      tasks.every((task) => !differingField(group.tasks.get(task.id) ?? task, task)) &&
      (isNamed || results.runs.every((run) => (group.slots.get(slotOf(run)) ?? run.sha256) === run.sha256));
    const group: Group = groups.find(fits) ?? { kind, parts: [], tasks: new Map(), slots: new Map() };
    if (group.parts.push(results) === 1) groups.push(group);
    for (const task of tasks) group.tasks.set(task.id, task);
    for (const run of results.runs) group.slots.set(slotOf(run), run.sha256);
  }
  return groups.map(({ parts }) => joined(parts));
}

function haveSameLogTasks({ log }: Results, other: Results): boolean {
  const known = new Map(log?.tasks.map((task) => [task.id, task]));
  return other.log?.tasks.every((task) => sameJson(known.get(task.id) ?? task, task)) ?? true;
}

function kindOf(results: Results): string {
  const { edition, conditions, agent, settings, max_actions } = results;
  const domain = results.domain ?? (results.log ? undefined : guessDomain(results)?.id);
  const log = results.log && { policy: results.log.policy };
  // τ-bench's files do not record their limit on actions, so theirs is a guess and may differ.
  const limit = edition === "tau-bench" ? null : max_actions;
  const hint = conditions || agent.model ? null : modelHintIn(String(results.files[0]));
  return canonicalJson(JSON.parse(JSON.stringify({ edition, conditions, agent, settings, domain, log, limit, hint })));
}

function modelHintIn(file: string): string | null {
  const name = basename(file)
    .toLowerCase()
    .replace(/\.(?:json|ndjson).{0,4}$/, "");
  return FROM_A_MODEL_FAMILY.exec(name)?.[0].split(NAMES_A_PART)[0] ?? null;
}

function slotOf({ task_id, trial }: ParsedRun): string {
  return JSON.stringify([task_id, trial ?? 0]);
}

function joined(parts: Results[]): Results {
  const logs = parts.flatMap(({ log }) => log ?? []);
  return {
    ...(parts[0] as Results),
    log: logs[0] && {
      policy: logs[0].policy,
      tools: [...new Map(logs.flatMap(({ tools }) => tools).map((tool) => [tool.name, tool])).values()],
      listsTools: logs.every(({ listsTools }) => listsTools),
      tasks: logs.flatMap(({ tasks }) => tasks),
    },
    files: [...new Set(parts.flatMap(({ files }) => files))],
    max_actions: Math.max(...parts.map(({ max_actions }) => max_actions)),
    runs: parts.flatMap(({ runs }) => runs),
    tasks: (ids) => [...new Map(parts.flatMap(({ tasks }) => tasks(ids)).map((task) => [task.id, task])).values()],
    secrets: parts.flatMap(({ secrets }) => secrets),
  };
}
