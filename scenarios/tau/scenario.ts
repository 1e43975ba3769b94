import { BUILT_IN, type Task } from "../../protocol/dataset.ts";
import { digestOf } from "../../protocol/digest.ts";
import { ACTIVE, completed, failed } from "../../protocol/outcome.ts";
import type { Briefing, DeterministicInputs } from "../../protocol/run.ts";
import { STOP } from "../../protocol/user.ts";
import { VERSIONS } from "../../protocol/versions.ts";
import type { Play, Refusal, Scenario, Step } from "../scenario.ts";
import { readToolCall, refuse } from "../tool-call.ts";
import { TRANSFER } from "./common-tools.ts";
import { identify, type LoadedDataset, loadDataset } from "./dataset.ts";
import { explain } from "./diagnosis/index.ts";
import type { Domain } from "./domain.ts";
import { gives, passes, passesIdle } from "./grade.ts";
import type { Dict } from "./python/values.ts";
import { scriptedTurn } from "./script/customer.ts";
import { exactArguments, type State } from "./state.ts";
import { callTool } from "./tool.ts";

const MAX_ACTIONS = 30;
const DEFAULT_SPLIT = "test";
/** The build's hash cannot see code. Raise this when the episode's rules, a refusal or the view changes. */
const RULES_VERSION = 1;

/** A domain on one data set, by the rules of τ-bench's first edition. */
export function customerService(domain: Domain, dataset: LoadedDataset): Scenario<State> {
  const { tools } = domain;
  const { tables, splits } = dataset;
  const taskIds = (split = DEFAULT_SPLIT) => [...(splits.get(split)?.keys() ?? [])];

  function taskOf({ split = DEFAULT_SPLIT, task_id }: Pick<DeterministicInputs, "split" | "task_id">): Task {
    const task = splits.get(split)?.get(task_id);
    if (!task) throw new Error(`${dataset.id} has no task ${task_id} in ${split}.`);
    return task;
  }

  function graded(state: State, reason: "user_stop" | "transfer"): State {
    return { ...state, ending: { reason, passed: passes(tools, tables, taskOf(state), state.changes, state.given) } };
  }

  function respond(state: State, { actor, request: { content } }: Play): Step<State> {
    if (typeof content !== "string") return invalid("invalid_parameter", 'respond needs a string "content".');
    if (actor === "agent") {
      const given = taskOf(state).outputs.map((output, index) => state.given[index] || gives(content, output));
      return { ok: true, state: { ...state, given, phase: "user" }, result: {} };
    }
    const next: State = { ...state, phase: "agent", message: content.toWellFormed() };
    const stops = state.phase !== "opening" && content.includes(STOP);
    return { ok: true, state: stops ? graded(next, "user_stop") : next, result: {} };
  }

  function playTool(state: State, name: string, given: Dict): Step<State> {
    const { status, changes, output: text } = callTool(tools, tables, state.changes, name, given);
    const output = text.toWellFormed();
    let next: State = { ...state, changes, phase: "agent" };
    if (status === "fatal") next = { ...next, ending: { reason: "tool_crashed", passed: false } };
    // Also when its arguments were wrong.
    if (name === TRANSFER) next = graded(next, "transfer");
    if (status === "ok") return { ok: true, state: next, result: { output } };
    const [category, code] =
      status === "unknown_tool" ? (["validation", status] as const) : (["target", "tool_error"] as const);
    return { ...refuse(category, code, output, { output }), state: next };
  }

  return {
    identity: identityOf(domain),
    dataset: { id: dataset.id, splits: [...splits.keys()] },
    taskIds,
    defaultInputs: {
      task_id: taskIds()[0] ?? "0",
      max_actions: MAX_ACTIONS,
      dataset: dataset.id,
      split: DEFAULT_SPLIT,
    },
    briefing: () => ({ instructions: dataset.policy, tools: advertised(domain) }),

    start(inputs) {
      const task = taskOf(inputs);
      const where = { split: inputs.split ?? DEFAULT_SPLIT, task_id: task.id, task_digest: digestOf(task) };
      return {
        ...where,
        changes: {},
        given: task.outputs.map(() => false),
        phase: "opening",
        message: null,
        ending: null,
      };
    },

    step(state, play) {
      const read = readToolCall(play.request, '{"user_id": "first_last_1234"}');
      if (!read.ok) return invalid(read.failure.code, read.failure.message);
      if (play.request.action === "respond") return respond(state, play);
      if (play.actor !== "agent") return invalid("unknown_action", "The user's only action is respond.");
      if (play.request.action !== "call_tool")
        return invalid("unknown_action", "The actions are call_tool and respond.");
      return playTool(state, read.call.name, exactArguments(play));
    },

    view: ({ message, phase, ending }) => ({ message, turn: ending ? null : phase === "agent" ? "agent" : "user" }),

    outcome({ ending }) {
      if (!ending) return ACTIVE;
      if (ending.reason === "tool_crashed") return failed(ending.reason, "A tool could not do what it was asked.");
      if (ending.passed) return completed(ending.reason);
      return failed(ending.reason, "The conversation ended with the wrong changes made, or an answer not given.");
    },

    passesIdle: (inputs) => passesIdle(tools, tables, taskOf(inputs)),
    hidden: taskOf,

    user: {
      isDue: ({ phase }) => phase !== "agent",
      instruction: (inputs) => taskOf(inputs).instruction,
      script(inputs) {
        const { script } = taskOf(inputs);
        return script && ((history, trial) => scriptedTurn(script, tools, history, trial));
      },
    },

    diagnose: (episode) => explain({ domain, tables, task: taskOf(episode.inputs) }, episode),
    alignmentKey: ({ actor, call }) => `${actor} ${call?.name}`,
  };
}

/** A domain on its built-in data. */
export function sampleScenario(domain: Domain): Scenario<State> {
  return customerService(domain, sampleOf(domain));
}

export function sampleOf(domain: Domain): LoadedDataset {
  const content = domain.sample();
  return loadDataset(`${BUILT_IN}-${identify(content).id.slice(3, 15)}`, content);
}

const identities = new WeakMap<Domain, Scenario["identity"]>();

function identityOf(domain: Domain): Scenario["identity"] {
  const { id, revision } = domain;
  const identity = identities.get(domain) ?? {
    id,
    schema_version: VERSIONS.scenario,
    revision,
    build: digestOf({ revision, rules: RULES_VERSION, tools: advertised(domain) }),
  };
  identities.set(domain, identity);
  return identity;
}

function advertised({ tools }: Domain): Briefing["tools"] {
  return tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, description, parameters }) => ({
      name,
      description,
      parameters: { type: "object", properties: parameters, required: Object.keys(parameters) },
    }));
}

/** With an output, so that a chat loop can hand every refusal to its model in one way. */
function invalid(code: string, message: string): Refusal {
  return refuse("validation", code, message, { output: `Error: ${message}` });
}
