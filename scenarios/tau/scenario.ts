import type { Scenario } from "../../core/episode/scenario.ts";
import { BUILT_IN, type DatasetContent, type Task } from "../../core/protocol/dataset.ts";
import { digestOf } from "../../core/protocol/digest.ts";
import type { Briefing, DeterministicInputs } from "../../core/protocol/run.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { identify, type LoadedDataset, loadDataset, tasksOf } from "./dataset.ts";
import { explain } from "./diagnosis/index.ts";
import type { Domain } from "./domain.ts";
import type { TaskContext } from "./editions/edition.ts";
import { editionOf } from "./editions/index.ts";
import { judgedAssertions } from "./grade.ts";
import { scriptedTurn } from "./script/customer.ts";
import type { State } from "./state.ts";
import { type Tool, toolsOf } from "./tool.ts";

type Where = Pick<DeterministicInputs, "split" | "task_id">;

/** A domain on one data set, by the rules of its edition. */
export function customerService(domain: Domain, dataset: LoadedDataset): Scenario<State> {
  const edition = editionOf(domain);
  const { defaultSplit } = edition;
  const tasksIn = (split = defaultSplit) => tasksOf(domain, dataset, split);

  function taskOf({ split, task_id }: Where): Task {
    const task = tasksIn(split).get(task_id);
    if (!task) throw new Error(`${dataset.id} has no task ${task_id} in ${split}.`);
    return task;
  }
  const contextOf = (where: Where): TaskContext => ({ domain, tables: dataset.tables, task: taskOf(where) });
  const [firstTaskId = "0"] = tasksIn().keys();

  return {
    identity: identityOf(domain),
    dataset: { id: dataset.id, splits: [...dataset.splits.keys()] },
    taskIds: (split) => [...tasksIn(split).keys()],
    ...(domain.hidesTaskIds && { upstreamTaskId: (where: Where) => taskOf(where).id }),
    defaultInputs: { task_id: firstTaskId, max_actions: edition.maxActions, dataset: dataset.id, split: defaultSplit },
    briefing: () => ({ instructions: edition.instructions(dataset.policy), tools: advertised(domain.tools) }),

    start({ split = defaultSplit, task_id, max_actions }) {
      const context = contextOf({ split, task_id });
      const where = { split, task_id, task_digest: digestOfTask(context.task) };
      const given = context.task.outputs.map(() => false);
      return edition.start(
        context,
        { ...where, changes: {}, given, phase: "opening", message: null, ending: null },
        max_actions,
      );
    },

    step: (state, play) => edition.step(contextOf(state), state, play),
    view: ({ message, phase, ending }) => ({ message, turn: ending ? null : phase === "opening" ? "user" : phase }),
    outcome: edition.outcome,
    actionsLeft: edition.actionsLeft,
    passesIdle: (inputs) => edition.passesIdle(contextOf(inputs)),
    hidden: taskOf,

    user: {
      isDue: ({ phase }) => phase === "opening" || phase === "user",
      brief(inputs) {
        const { instruction, user_tools } = taskOf(inputs);
        const tools = toolsOf(domain, "user").filter(({ name }) => user_tools?.includes(name) ?? true);
        return {
          instruction,
          tools: advertised(tools),
          guidelines: dataset.userGuidelines,
          secondEdition: domain.edition !== undefined,
        };
      },
      scriptOf: (inputs) => (taskOf(inputs).script ? "own" : domain.customer ? "general" : null),
      script(inputs, history, trial, { changes }) {
        const context = contextOf(inputs);
        const { script } = context.task;
        return (
          domain.customer?.(context, changes, history, trial) ??
          (script && scriptedTurn(script, domain.tools, history, trial))
        );
      },
    },
    judge: { isDue: ({ phase }) => phase === "judge", assertions: (inputs) => judgedAssertions(taskOf(inputs)) },

    diagnose: (episode) => (domain.explain ?? explain)(contextOf(episode.inputs), episode),
    alignmentKey: ({ actor, call }) => `${actor} ${call?.name}`,
  };
}

export type SampledDomain = Domain & { sample(): DatasetContent };

/** A domain on its built-in data. */
export function sampleScenario(domain: SampledDomain): Scenario<State> {
  return customerService(domain, sampleOf(domain));
}

export function sampleOf(domain: SampledDomain): LoadedDataset {
  const content = domain.sample();
  return loadDataset(`${BUILT_IN}-${identify(content).id.slice(3, 15)}`, content);
}

const taskDigests = new WeakMap<Task, string>();

function digestOfTask(task: Task): string {
  const digest = taskDigests.get(task) ?? digestOf(task);
  taskDigests.set(task, digest);
  return digest;
}

const identities = new WeakMap<Domain, Scenario["identity"]>();

function identityOf(domain: Domain): Scenario["identity"] {
  const { id, revision } = domain;
  const identity = identities.get(domain) ?? {
    id,
    schema_version: VERSIONS.scenario,
    revision,
    build: digestOf({
      revision,
      rules: editionOf(domain).rulesVersion,
      tools: advertised([...domain.tools, ...toolsOf(domain, "user")]),
    }),
  };
  identities.set(domain, identity);
  return identity;
}

function advertised(tools: Tool[]): Briefing["tools"] {
  return tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, description, parameters, defaults = {} }) => ({
      name,
      description,
      parameters: {
        type: "object",
        properties: parameters,
        required: Object.keys(parameters).filter((key) => !(key in defaults)),
      },
    }));
}
