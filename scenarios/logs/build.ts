import type { Build } from "../../core/episode/build.ts";
import type { StoredDataset } from "../../core/episode/dataset.ts";
import type { Play, Scenario, StepResult } from "../../core/episode/scenario.ts";
import { readToolCall, refusal } from "../../core/episode/tool-call.ts";
import { parseSealable } from "../../core/protocol/canonical-json.ts";
import { digestOf } from "../../core/protocol/digest.ts";
import { type JsonObject, jsonDepth, utf8Length } from "../../core/protocol/json.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { ACTIVE } from "../../core/protocol/outcome.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import type { ToolResult } from "../../core/protocol/tool-calls.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { clipped } from "../../core/protocol/wording.ts";
import { findInTranscript } from "./diagnosis.ts";
import { LOG_EDITION, LOG_SCENARIO, LOG_SPLIT, type LogContent } from "./wire.ts";

const REVISION = "log-1";
const IDENTITY = {
  id: LOG_SCENARIO,
  schema_version: VERSIONS.scenario,
  revision: REVISION,
  build: digestOf({ revision: REVISION }),
};
const MESSAGE_CHARS = 1000;

/** A log has no world, so nothing carries over from one action to the next. */
type State = Record<string, never>;

/** One build holds every log. Each call comes with the result that the file has for it, and no run is graded. */
export const LOG_BUILD: Build<LogContent> = {
  identity: IDENTITY,
  open: (dataset) => logScenario(dataset as StoredDataset<LogContent>),
  datasets: { edition: LOG_EDITION, findFault },
};

function logScenario({ id, content }: StoredDataset<LogContent>): Scenario<State> {
  const tasks = content.splits[LOG_SPLIT];
  return {
    identity: IDENTITY,
    defaultInputs: { task_id: String(tasks[0]?.id), max_actions: LIMITS.actions, dataset: id, split: LOG_SPLIT },
    briefing: () => ({
      instructions: content.policy,
      tools: content.tools.map((tool) => ({ ...tool, parameters: parseSealable(tool.parameters) as JsonObject })),
    }),
    start: () => ({}),
    step,
    view: () => ({}),
    outcome: () => ACTIVE,
    hidden({ task_id }) {
      const { instruction, criteria } = tasks.find((task) => task.id === task_id) ?? {};
      return { ...(instruction && { instruction }), ...(criteria && { criteria: parseSealable(criteria) }) };
    },

    log: { listsTools: content.lists_tools },
    tasks: { ids: () => tasks.map((task) => task.id), passesIdle: () => false, dataset: { id, splits: [LOG_SPLIT] } },
    diagnostics: {
      explain: ({ actions }) => ({ candidates: [], firstDamage: null, others: findInTranscript(actions, content) }),
      alignmentKey: ({ actor, call }) => `${actor} ${call?.name}`,
    },
  };
}

function step(state: State, { request, toolResultJson }: Play): StepResult<State> {
  if (request.action === "respond") {
    return typeof request.content === "string"
      ? { ok: true, state, result: {} }
      : refusal("validation", "invalid_parameter", 'respond needs a string "content".');
  }
  if (request.action !== "call_tool")
    return refusal("validation", "unknown_action", "The actions are call_tool and respond.");

  const result: ToolResult | undefined = toolResultJson === undefined ? undefined : JSON.parse(toolResultJson);
  const output = result?.output.toWellFormed();
  const seen = output === undefined ? {} : { output };
  const read = readToolCall(request);
  if (!read.ok) return refusal("validation", read.failure.code, read.failure.message, seen);
  if (result?.error) return refusal("target", "tool_error", clipped(output || "The call failed.", MESSAGE_CHARS), seen);
  return { ok: true, state, result: result ? seen : { text: "The log has no result for this call." } };
}

function findFault({ tools, splits }: LogContent): string | null {
  const isObject = (text: string) => jsonDepth(text) <= LIMITS.jsonDepth && parseJsonObject(text) !== null;
  // The tools go into the first entry of each trace, and a task into the last.
  const isTooLarge = (value: unknown) => utf8Length(JSON.stringify(value)) > LIMITS.rowBytes;
  const limit = `${LIMITS.rowBytes / 1024} KiB`;
  if (isTooLarge(tools)) return `the tools' descriptions and schemas are over ${limit}`;
  const tool = tools.find(({ parameters }) => !isObject(parameters));
  if (tool) return `the parameters of ${tool.name} are not a JSON object, or are nested too deeply`;
  const tasks = splits[LOG_SPLIT];
  if (new Set(tasks.map(({ id }) => id)).size < tasks.length) return "two tasks have one id";
  const task = tasks.find((one) => isTooLarge(one) || !isObject(one.criteria ?? "{}"));
  return task ? `task ${clipped(task.id, 60)} is over ${limit}, or its criteria are not a JSON object` : null;
}
