import type { Build } from "../../core/episode/build.ts";
import type { StoredDataset } from "../../core/episode/dataset.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import { digestOf } from "../../core/protocol/digest.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { serviceBaselines } from "./baselines/index.ts";
import { customerBrief, scriptFor } from "./customer.ts";
import { type LoadedDataset, loadDataset, type TaskAddress, taskContext, tasksOf } from "./dataset.ts";
import { findDatasetFault } from "./dataset-check.ts";
import { layOut } from "./diagnosis/case.ts";
import { explain } from "./diagnosis/index.ts";
import { policyCodesOf } from "./diagnosis/policy.ts";
import type { Domain } from "./domain.ts";
import { judgedAssertions } from "./grade.ts";
import { earlierActions, withHistoryShown } from "./history.ts";
import { hasFreeAction, stepWithAllowance } from "./personas/allowance.ts";
import { personaIn } from "./personas/customer.ts";
import { explainWithPersona } from "./personas/explain.ts";
import { recordsOf } from "./records.ts";
import type { State } from "./state.ts";
import { contentDigest } from "./task-content.ts";
import { advertised, toolsOf } from "./tool.ts";
import type { DatasetContent, Task } from "./wire.ts";

/** Wraps one version of a domain as a build for the registry. */
export function serviceBuild(domain: Domain): Build<DatasetContent> {
  return {
    identity: identityOf(domain),
    open: (dataset) => customerService(domain, loadDataset(dataset as StoredDataset<DatasetContent>)),
    datasets: {
      edition: domain.edition.name,
      findFault: (content) => findDatasetFault(domain, content),
      sample: domain.sample,
    },
    baselines: serviceBaselines(domain),
    policyRules: domain.rules,
  };
}

/** Makes the scenario that plays a domain on one data set, by the rules of the domain's edition. */
export function customerService(domain: Domain, dataset: LoadedDataset): Scenario<State> {
  const { edition } = domain;
  const { defaultSplit } = edition;
  const tasksIn = (split = defaultSplit) => tasksOf(domain, dataset, split);

  const contextOf = (address: TaskAddress) => taskContext(domain, dataset, address);
  const taskOf = (address: TaskAddress) => contextOf(address).task;
  const [firstTaskId = "0"] = tasksIn().keys();

  return {
    identity: identityOf(domain),
    defaultInputs: { task_id: firstTaskId, max_actions: edition.maxActions, dataset: dataset.id, split: defaultSplit },
    briefing: (inputs) => ({
      instructions: withHistoryShown(edition.instructions(dataset.policy), taskOf(inputs)),
      tools: advertised(domain.tools),
    }),

    start(inputs) {
      const { split = defaultSplit, task_id, max_actions } = inputs;
      const context = contextOf({ split, task_id });
      const where = { split, task_id, task_digest: digestOfTask(context.task) };
      const given = context.task.outputs.map(() => false);
      const allowance = personaIn(inputs) && { free_actions: 0 };
      return edition.start(
        context,
        { ...where, ...allowance, changes: {}, given, phase: "opening", message: null, ending: null },
        max_actions,
      );
    },

    step: (state, play) => stepWithAllowance(state, play, (passed) => edition.step(contextOf(state), state, passed)),
    view: ({ message, phase, ending }) => ({ message, turn: ending ? null : phase === "opening" ? "user" : phase }),
    outcome: edition.outcome,
    actionsLeft: edition.actionsLeft,
    hasFreeAction,
    hidden: taskOf,
    toolKind(name) {
      const kind = domain.tools.find((tool) => tool.name === name)?.kind;
      return kind === "other" ? undefined : kind;
    },

    shared: dataset.shared,
    tasks: {
      ids: (split) => [...tasksIn(split).keys()],
      passesIdle: (inputs) => edition.passesIdle(contextOf(inputs)),
      dataset: { id: dataset.id, splits: [...dataset.splits.keys()] },
      contentDigest: (where) => contentDigest(taskOf(where)),
      ...(domain.hidesTaskIds && { upstreamId: (where: TaskAddress) => taskOf(where).id }),
    },
    user: {
      isDue: ({ phase }) => phase === "opening" || phase === "user",
      brief: (inputs) => customerBrief(contextOf(inputs), dataset.userGuidelines),
      script: (inputs) => scriptFor(contextOf(inputs), inputs),
    },
    judge: {
      isDue: ({ phase }) => phase === "judge",
      brief: (inputs) => ({
        assertions: judgedAssertions(taskOf(inputs)),
        greeting: edition.greeting,
        earlier: earlierActions(taskOf(inputs)),
        besideCall: edition.hearing.besideCall,
      }),
    },
    diagnostics: {
      explain: (episode) =>
        explainWithPersona(
          layOut(contextOf(episode.inputs), dataset.policy, episode),
          episode,
          domain.explain ?? explain,
        ),
      alignmentKey: ({ actor, call }) => `${actor} ${call?.name}`,
      records: (state) => recordsOf(contextOf(state).tables, state.changes),
      policyCodes: policyCodesOf(domain),
    },
  };
}

const taskDigests = new WeakMap<Task, string>();

function digestOfTask(task: Task): string {
  const digest = taskDigests.get(task) ?? digestOf(task);
  taskDigests.set(task, digest);
  return digest;
}

const identities = new WeakMap<Domain, Scenario["identity"]>();

export function identityOf(domain: Domain): Scenario["identity"] {
  const { id, revision } = domain;
  const identity = identities.get(domain) ?? {
    id,
    schema_version: VERSIONS.scenario,
    revision,
    build: digestOf({
      revision,
      rules: domain.edition.rulesVersion,
      // A team's own tools belong to its data set, and not to the build.
      tools: domain.outside ? [] : advertised([...domain.tools, ...toolsOf(domain, "user")]),
    }),
  };
  identities.set(domain, identity);
  return identity;
}
