import { type Command, Option } from "commander";
import { isBuiltIn } from "../../../core/protocol/dataset.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { DOMAINS } from "../../../scenarios/tau/builds.ts";
import { tasksOf } from "../../../scenarios/tau/dataset.ts";
import { breachesOfReference } from "../../../scenarios/tau/diagnosis/rules.ts";
import { findAllowedRequests } from "../../../scenarios/tau/diagnosis/task-faults.ts";
import type { SampledDomain, TaskContext } from "../../../scenarios/tau/domain.ts";
import { gives, judgedAssertions, playReference } from "../../../scenarios/tau/grade.ts";
import { contextOfTask } from "../../../scenarios/tau/initial-data.ts";
import { isWrite } from "../../../scenarios/tau/tool.ts";
import type { Dataset } from "../../../sdk/wire.ts";
import type { TelecomPolicy } from "../../formats/datasets/options.ts";
import { FileError } from "../../formats/file-error.ts";
import { requireCopy, saveCopy } from "../../runner/dataset-copies.ts";
import { named } from "../choose-dataset.ts";
import { connect } from "../connect.ts";
import { notice, print } from "../output.ts";
import { asText, type Block } from "../report/document.ts";
import { withCheckout } from "../with-checkout.ts";

export function addDatasets(program: Command): void {
  const datasets = program.command("datasets").summary("add, list and check τ-bench's data, or your own");
  datasets
    .command("add")
    .description(
      "Read every domain in a τ-bench or τ²-bench checkout, check it and upload it. Task files are parsed, and never run.",
    )
    .argument("<source>", "a folder, or an https, ssh or file URL of a git repository")
    .addOption(
      new Option("--telecom-policy <kind>", "which of telecom's two guides the agent gets")
        .choices(["manual", "workflow"])
        .default("manual"),
    )
    .action(add);
  datasets
    .command("list")
    .description("List your data sets, newest first.")
    .action(async (_options: object, command: Command) => {
      const listed = await (await connect()).client.listDatasets();
      await print(command, { datasets: listed }, () =>
        listed.length > 0
          ? asText([tableOf(listed)])
          : "There are none but the built-in samples. Add one with: tavernbench datasets add DIR",
      );
    });
  datasets
    .command("check")
    .description("List the tasks that doing nothing passes, and those whose reference actions fail.")
    .argument("[dataset]", "an id, an edition's name or built-in (default: all that you have added)")
    .action(check);
}

async function add(
  source: string,
  { telecomPolicy }: { telecomPolicy: TelecomPolicy },
  command: Command,
): Promise<void> {
  // The import is lazy because the Python grammar is slow to load.
  const { readCheckout } = await import("../../formats/datasets/checkout.ts");
  const contents = await withCheckout(source, (folder) => readCheckout(folder, { telecomPolicy, warn: notice }));
  const { client } = await connect();
  const known = await client.listDatasets();
  const added: Dataset[] = [];
  for (const content of contents) {
    const id = await saveCopy(content);
    const earlier = known.find((dataset) => dataset.id === id);
    notice(earlier ? `The lab has this ${content.scenario_id} data already.` : `Uploading ${content.scenario_id}.`);
    added.push(earlier ?? (await client.addDataset(content)));
  }

  const next = added.map(({ id, scenario_id, edition, splits }) => {
    const split = splits.includes(edition === "tau-bench" ? "test" : "base") ? "" : ` --split ${splits[0]}`;
    const scripted = contents.every(({ splits: all }) =>
      Object.values(all)
        .flat()
        .every(({ script }) => script),
    );
    const user = scripted ? "" : " --user-model openai/gpt-4o";
    return `  tavernbench run --scenario ${scenario_id} --dataset ${id}${split} --trials 1 --agent tool-calling --model openai/gpt-4o${user}`;
  });
  await print(command, { datasets: added }, () =>
    [
      asText([tableOf(added)]),
      "\nGo on with:",
      "  tavernbench datasets check",
      "  tavernbench import RESULTS.json",
      ...next,
    ].join("\n"),
  );
}

function tableOf(datasets: Dataset[]): Block {
  const rows = datasets.map(({ id, scenario_id, edition, task_counts, derived_from }) => [
    id,
    scenario_id,
    derived_from ? `${edition}, from an import` : edition,
    Object.entries(task_counts)
      .map(([split, count]) => `${split} (${count})`)
      .join(", "),
  ]);
  return { table: [["Data set", "Scenario", "Edition", "Splits"], ...rows] };
}

async function check(name: string | undefined, _options: object, command: Command): Promise<void> {
  const listed = isBuiltIn(name) ? [] : await (await connect()).client.listDatasets();
  const chosen = name ? named(listed, name) : listed.filter(({ derived_from }) => derived_from === null);
  if (name && !isBuiltIn(name) && chosen.length === 0)
    throw new FileError("The lab has no such data set. See tavernbench datasets list.");

  const datasets = [];
  for (const domain of DOMAINS) {
    const ids =
      chosen.length > 0
        ? chosen.filter(({ scenario_id }) => scenario_id === domain.id).map(({ id }) => id)
        : [undefined];
    for (const id of ids) datasets.push(await findWeakTasks(domain, id));
  }
  const items = datasets.flatMap(({ id, scenario_id, splits }) =>
    splits.map(
      ({
        split,
        tasks,
        idle_task_ids,
        judged_task_ids,
        unanswerable_task_ids,
        failing,
        against_policy,
        allowed_but_unexpected,
      }) => {
        const ids = (list: string[]) => (list.length > 0 ? [...new Set(list)].join(", ") : "none");
        const failingIn = (kind: string) =>
          ids(failing.filter((step) => step.kind === kind).map(({ task_id }) => task_id));
        const unanswerable =
          unanswerable_task_ids.length > 0
            ? ` An answer has a comma, and so can never be given, in: ${ids(unanswerable_task_ids)}.`
            : "";
        const byRule = [...Map.groupBy(against_policy, ({ code }) => code)];
        const breaches = byRule
          .map(
            ([code, steps]) =>
              ` The reference breaks the rule ${code} in: ${ids(steps.map(({ task_id }) => task_id))}.`,
          )
          .join("");
        const refusals =
          allowed_but_unexpected.length > 0
            ? ` No change is expected, though the customer may ask for one that no rule forbids, in: ${ids(allowed_but_unexpected.map(({ task_id }) => task_id))}.`
            : "";
        return {
          title: `${scenario_id} ${id}, ${split}: ${counted(tasks, "task")}`,
          text: `Doing nothing passes: ${ids(idle_task_ids)}. A reference write fails in: ${failingIn("write")}. A reference lookup fails in: ${failingIn("lookup")}.${breaches}${refusals}${unanswerable}${judged_task_ids.length > 0 ? ` A judge is needed in: ${ids(judged_task_ids)}.` : ""}`,
        };
      },
    ),
  );
  await print(command, { datasets }, () => asText([{ items }]));
}

interface WeakTasks {
  split: string;
  tasks: number;
  idle_task_ids: string[];
  judged_task_ids: string[];
  /** The grader strips commas from a reply before searching it, so an expected answer with a comma is never found. */
  unanswerable_task_ids: string[];
  failing: { task_id: string; tool: string; kind: "write" | "lookup"; output: string }[];
  against_policy: { task_id: string; code: string; message: string }[];
  allowed_but_unexpected: { task_id: string; tool: string; target: string }[];
}

async function findWeakTasks(
  builtIn: SampledDomain,
  wanted: string | undefined,
): Promise<{ id: string; scenario_id: string; splits: WeakTasks[] }> {
  const { domain, dataset } = await requireCopy(builtIn, wanted);
  const kindOf = (name: string) => (isWrite([...domain.tools, ...(domain.userTools ?? [])], name) ? "write" : "lookup");
  const splits = [...dataset.splits.keys()].map((split): WeakTasks => {
    const contexts = [...tasksOf(domain, dataset, split)].map(([task_id, task]) => ({
      task_id,
      ...contextOfTask(domain, dataset.tables, task),
    }));
    const idsOf = (test: (context: TaskContext) => boolean) => contexts.filter(test).map(({ task_id }) => task_id);
    return {
      split,
      tasks: contexts.length,
      idle_task_ids: idsOf(domain.edition.passesIdle),
      judged_task_ids: idsOf(({ task }) => judgedAssertions(task).length > 0),
      unanswerable_task_ids: idsOf(
        ({ task }) =>
          (task.reward_basis?.includes("COMMUNICATE") ?? true) && task.outputs.some((output) => !gives(output, output)),
      ),
      against_policy: contexts.flatMap((context) =>
        [...breachesOfReference({ ...context, policy: "", reference: playReference(context) }).values()]
          .flat()
          .map(({ code, what }) => ({ task_id: context.task_id, code, message: `The reference ${what}.` })),
      ),
      allowed_but_unexpected: contexts.flatMap((context) =>
        findAllowedRequests(context).map((request) => ({ task_id: context.task_id, ...request })),
      ),
      failing: contexts.flatMap((context) =>
        playReference(context, { withLookups: true })
          .steps.filter(({ status }) => status !== "ok")
          .map(({ name, output }) => ({ task_id: context.task_id, tool: name, kind: kindOf(name), output })),
      ),
    };
  });
  return { id: dataset.id, scenario_id: domain.id, splits };
}
