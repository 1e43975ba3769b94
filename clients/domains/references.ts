import pMap from "p-map";
import { isJsonObject, type JsonObject } from "../../core/protocol/json.ts";
import type { RecordChanges, ToolInput, ToolResult, ToolSpec } from "../../core/protocol/tool-calls.ts";
import { clipped } from "../../core/protocol/wording.ts";
import { findOwnDatasetFault } from "../../scenarios/tau/own/dataset-check.ts";
import { BLANK_DOMAIN } from "../../scenarios/tau/own/domain.ts";
import { DatasetContent, OWN_SCENARIO, type Task } from "../../scenarios/tau/wire.ts";
import { findCredentialIn } from "../formats/datasets/folder.ts";
import { parsed } from "../formats/datasets/tasks.ts";
import { FileError } from "../formats/file-error.ts";
import type { OpenDomain } from "./open.ts";

const TASKS_AT_ONCE = 4;
/** The diagnosis reads a reference's outputs only to learn the records that they show. */
const KEPT_OUTPUT_CHARS = 4000;
/** These keywords of a schema hold values, and not further schemas. */
const DATA_KEYWORDS = new Set(["default", "const", "enum", "examples"]);

export type Answer = ToolResult | { crash: string };

/** One of a reference's calls, as it went. It has no answer if there is no such tool. */
export interface PlayedStep {
  task: Task;
  position: number;
  input: ToolInput;
  answer: Answer | undefined;
}

/** Plays each task's reference from its first state. A reference stops at a call that gives no result. */
export async function playReferences({ draft, hosts }: OpenDomain): Promise<PlayedStep[]> {
  const names = new Set(hosts.tools.map(({ name }) => name));
  async function play(task: Task): Promise<PlayedStep[]> {
    const steps: PlayedStep[] = [];
    let changes = task.initial_changes ?? [];
    for (const [position, { name, arguments: given }] of task.actions.entries()) {
      if (name === "respond" && !names.has(name)) continue;
      const input = { name, arguments: given, changes };
      const answer = names.has(name) ? await hosts.call(input) : undefined;
      steps.push({ task, position, input, answer });
      if (!hasResult(answer)) break;
      changes = overlaid(changes, answer.changes);
    }
    return steps;
  }
  return (await pMap(new Set(Object.values(draft.splits).flat()), play, { concurrency: TASKS_AT_ONCE })).flat();
}

export function hasResult(answer: Answer | undefined): answer is ToolResult {
  return answer !== undefined && !("crash" in answer);
}

/** The data set to upload. A task whose reference gave no result is left out, so the caller must have told of it. */
export function datasetOf({ draft, identity, hosts }: OpenDomain, steps: PlayedStep[]): DatasetContent {
  const stepsOf = Map.groupBy(steps, ({ task }) => task);
  function withResults(task: Task): Task | [] {
    const actions = [...task.actions];
    for (const { position, answer } of stepsOf.get(task) ?? []) {
      if (!hasResult(answer)) return [];
      const result = { ...answer, output: clipped(answer.output, KEPT_OUTPUT_CHARS) };
      actions[position] = { ...(actions[position] as Task["actions"][number]), result };
    }
    return { ...task, actions };
  }
  return {
    scenario_id: OWN_SCENARIO,
    edition: BLANK_DOMAIN.edition.name,
    policy: draft.policy,
    domain: { ...identity, tools: hosts.tools.map((tool) => ({ ...tool, parameters: sealable(tool.parameters) })) },
    tables: draft.tables,
    splits: Object.fromEntries(Object.entries(draft.splits).map(([name, tasks]) => [name, tasks.flatMap(withResults)])),
  };
}

/** Applies the checks that the lab makes on upload, so that an error can name the place. */
export function requireValid(content: DatasetContent): void {
  const name = String(content.domain?.name);
  const fault = findOwnDatasetFault(parsed(DatasetContent, content, name)) ?? findCredentialIn(content);
  if (fault) throw new FileError(`Cannot use ${name}: ${fault}.`);
}

export function overlaid(earlier: RecordChanges, later: RecordChanges): RecordChanges {
  return [...new Map([...earlier, ...later].map((change) => [`${change[0]}/${change[1]}`, change])).values()];
}

/** A trace can hold no fraction, so a keyword such as `"minimum": 0.01` moves into the description. It is still enforced. */
function sealable(schema: JsonObject, isMapOfSchemas = false): ToolSpec["parameters"] {
  const inner = (value: unknown, keyword?: string): unknown => {
    if (Array.isArray(value)) return value.map((each) => inner(each));
    return isJsonObject(value) ? sealable(value, !isMapOfSchemas && keyword === "properties") : value;
  };
  const { true: moved = [], false: kept = [] } = Object.groupBy(Object.entries(schema), ([keyword, value]) =>
    (!isMapOfSchemas && DATA_KEYWORDS.has(keyword) ? holdsFraction(value) : isFraction(value)) ? "true" : "false",
  );
  const notes = moved.map(([keyword, value]) => `(${keyword}: ${JSON.stringify(value)})`);
  return {
    ...Object.fromEntries(kept.map(([keyword, value]) => [keyword, inner(value, keyword)])),
    ...(notes.length > 0 && { description: [schema.description ?? [], notes].flat().join(" ") }),
  };
}

function isFraction(value: unknown): boolean {
  return Array.isArray(value) ? value.some(isFraction) : typeof value === "number" && !Number.isSafeInteger(value);
}

function holdsFraction(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(holdsFraction) : isFraction(value);
}
