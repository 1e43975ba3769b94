import { tasksOf } from "../../scenarios/tau/dataset.ts";
import { breachesOfReference } from "../../scenarios/tau/diagnosis/rules.ts";
import { findAllowedRequests } from "../../scenarios/tau/diagnosis/task-faults.ts";
import type { SampledDomain, TaskContext } from "../../scenarios/tau/domain.ts";
import { gives, judgedAssertions, playReference } from "../../scenarios/tau/grade.ts";
import { contextOfTask } from "../../scenarios/tau/initial-data.ts";
import { isWrite } from "../../scenarios/tau/tool.ts";
import { requireCopy } from "../runner/dataset-copies.ts";

export interface WeakTasks {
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

/** Finds the tasks of a data set whose grade shows less than it seems to, or that the reference itself gets wrong. */
export async function findWeakTasks(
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

export function weakTasksText(weak: WeakTasks): string {
  const idsOf = (found: { task_id: string }[]) => found.map(({ task_id }) => task_id);
  const failingIn = (kind: string) => idsOf(weak.failing.filter((step) => step.kind === kind));
  const always = (lead: string, ids: string[]) => `${lead}: ${ids.length > 0 ? [...new Set(ids)].join(", ") : "none"}.`;
  const ifAny = (lead: string, ids: string[]) => (ids.length > 0 ? [always(lead, ids)] : []);
  return [
    always("Doing nothing passes", weak.idle_task_ids),
    always("A reference write fails in", failingIn("write")),
    always("A reference lookup fails in", failingIn("lookup")),
    ...[...Map.groupBy(weak.against_policy, ({ code }) => code)].map(([code, steps]) =>
      always(`The reference breaks the rule ${code} in`, idsOf(steps)),
    ),
    ...ifAny(
      "No change is expected, though the customer may ask for one that no rule forbids, in",
      idsOf(weak.allowed_but_unexpected),
    ),
    ...ifAny("An answer has a comma, and so can never be given, in", weak.unanswerable_task_ids),
    ...ifAny("A judge is needed in", weak.judged_task_ids),
  ].join(" ");
}
