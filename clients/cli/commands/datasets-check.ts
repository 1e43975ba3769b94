import type { Command } from "commander";
import { isBuiltIn } from "../../../core/protocol/dataset.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { DOMAINS } from "../../../scenarios/tau/builds.ts";
import { tasksOf } from "../../../scenarios/tau/dataset.ts";
import { breachesOfReference } from "../../../scenarios/tau/diagnosis/rules.ts";
import { findAllowedRequests } from "../../../scenarios/tau/diagnosis/task-faults.ts";
import type { SampledDomain, TaskContext } from "../../../scenarios/tau/domain.ts";
import { gives, judgedAssertions, playReference } from "../../../scenarios/tau/grade.ts";
import { contextOfTask } from "../../../scenarios/tau/initial-data.ts";
import { isWrite } from "../../../scenarios/tau/tool.ts";
import { FileError } from "../../formats/file-error.ts";
import { requireCopy } from "../../runner/dataset-copies.ts";
import { checkDomain } from "../check-domain.ts";
import { named } from "../choose-dataset.ts";
import { connect } from "../connect.ts";
import { type DomainFlags, openDomainOf } from "../domain-flags.ts";
import { UsageError } from "../errors.ts";
import { print } from "../output.ts";
import { asText } from "../report/document.ts";

export async function checkDatasets(
  name: string | undefined,
  flags: DomainFlags & { rules?: string },
  command: Command,
): Promise<void> {
  if (flags.domain === undefined ? flags.rules !== undefined : name !== undefined)
    throw new UsageError("Name a data set, or else --domain with any --rules.");
  await using own = await openDomainOf(flags);
  if (own) return await checkDomain(own, flags.rules, command);

  const listed = isBuiltIn(name) ? [] : await (await connect()).client.listDatasets();
  const chosen = name
    ? named(listed, name)
    : listed.filter(
        ({ derived_from, name: own, scenario_id }) => derived_from === null && !own && scenario_id !== LOG_SCENARIO,
      );
  if (name && !isBuiltIn(name) && chosen.length === 0)
    throw new FileError(
      "The lab has no such data set. See tavernbench datasets list. A domain's folder goes after --domain.",
    );

  if (chosen.some((dataset) => dataset.id === name && dataset.name))
    throw new UsageError("That is a team's own domain, whose check needs its tools. Name them with --domain.");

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
