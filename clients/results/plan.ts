import { BUILT_IN, type Dataset, type DatasetContent, isBuiltIn, type Task } from "../../protocol/dataset.ts";
import { DOMAINS } from "../../scenarios/registry.ts";
import { derive, findSplitsFault, userIdsOf } from "../../scenarios/tau/dataset.ts";
import type { Domain } from "../../scenarios/tau/domain.ts";
import type { Client } from "../../sdk/client.ts";
import { FileError } from "../cli/errors.ts";
import { named, resolveDataset } from "../datasets/choose.ts";
import { keepCopy, readCopy } from "../datasets/local-copies.ts";
import type { Results } from "./read.ts";

const EDITION = "tau-bench";
const DEFAULT_SPLIT = "test";

export interface Ground {
  scenario_id: string;
  dataset: string;
  split: string;
}

interface Fitting {
  id: string;
  content: DatasetContent;
}

/** The data set to regrade a file on: the named one, with the file's own copies of the tasks. It is checked first. */
export async function prepareGround(
  client: Client,
  file: string,
  results: Results,
  flags: Partial<Ground>,
): Promise<Ground> {
  const fail = (why: string): never => {
    throw new FileError(`Cannot import ${file}: ${why}.`);
  };
  const datasets = await client.listDatasets();
  const listed = datasets.find(({ id }) => id === flags.dataset);
  const domain =
    domainOf(results) ??
    DOMAINS.find(({ id }) => id === listed?.scenario_id) ??
    fail("no tool in it shows which domain it is from. Name a data set's id with --dataset");
  const fitting = flags.dataset === undefined ? await findFitting(domain, datasets, results.tasks) : undefined;
  const name = fitting?.id ?? (await resolveDataset(client, flags.dataset ?? EDITION, domain.id));
  if (listed && listed.scenario_id !== domain.id) {
    const { task_id, tool } = callsOf(domain, results)[0] ?? {};
    fail(
      `it is from ${domain.id}${tool ? ` (task ${task_id} calls ${tool})` : ""}, and that data set is for ${listed.scenario_id}`,
    );
  }

  const base = fitting?.content ?? (await contentOf(domain, name));
  const split = flags.split ?? (base && bestSplit(base.splits, results.tasks)) ?? DEFAULT_SPLIT;
  const known =
    base && (Object.hasOwn(base.splits, split) ? base.splits[split] : fail(`the data set has no split ${split}`));
  const derivation = { derived_from: name, splits: { [split]: results.tasks } };
  const fault = findSplitsFault(domain, derivation.splits, base && userIdsOf(base));
  if (fault) fail(`${fault}. It was read against ${name}, and --dataset names another`);
  const taskIds = new Set([...(known ?? []), ...results.tasks].map(({ id }) => id));
  const stray = known && results.runs.find(({ task_id }) => !taskIds.has(task_id));
  if (stray) fail(`task ${stray.task_id} is neither in the file nor in the split ${split}`);

  const ground = { scenario_id: domain.id, split };
  const same = (task: Task) => known?.some((other) => sameTask(task, other));
  if (results.tasks.every(same)) return { ...ground, dataset: name };
  const derived = base && derive(base, derivation);
  if (derived) await keepCopy(derived);
  // The built-in data is in no account, so the lab cannot derive from it.
  return { ...ground, dataset: (await client.addDataset(isBuiltIn(name) && derived ? derived : derivation)).id };
}

/** The latest data set that has the file's tasks, or failing that its customers. The built-in one comes last. */
async function findFitting(domain: Domain, datasets: Dataset[], tasks: Task[]): Promise<Fitting | undefined> {
  if (tasks.length === 0) return undefined;
  const added = named(datasets, EDITION).filter(({ scenario_id }) => scenario_id === domain.id);
  let withCustomers: Fitting | undefined;
  for (const id of [...added.map((dataset) => dataset.id), BUILT_IN]) {
    const content = await contentOf(domain, id);
    if (!content) continue;
    const userIds = userIdsOf(content);
    if (!tasks.every(({ user_id }) => userIds.has(user_id))) continue;
    const known = Object.values(content.splits).flat();
    if (tasks.every((task) => known.some((other) => sameTask(task, other)))) return { id, content };
    withCustomers ??= { id, content };
  }
  return withCustomers;
}

async function contentOf(domain: Domain, id: string): Promise<DatasetContent | undefined> {
  return isBuiltIn(id) ? domain.sample() : readCopy(id);
}

/** The domain whose own tools the file calls most. */
function domainOf(results: Results): Domain | undefined {
  const counts = DOMAINS.map((domain) => ({ domain, count: callsOf(domain, results).length }));
  const [most] = counts.sort((a, b) => b.count - a.count);
  return most?.count ? most.domain : undefined;
}

function callsOf(domain: Domain, { runs, tasks }: Results): { task_id: string; tool: string }[] {
  const isOwn = (name: string) =>
    DOMAINS.every((other) => other.tools.some((tool) => tool.name === name) === (other === domain));
  return [
    ...tasks.flatMap(({ id, actions }) => actions.map(({ name }) => ({ task_id: id, tool: name }))),
    ...runs.flatMap(({ task_id, moves }) => moves.map(({ action }) => ({ task_id, tool: action.name ?? "" }))),
  ].filter(({ tool }) => isOwn(tool));
}

function bestSplit(splits: Record<string, Task[]>, tasks: Task[]): string | undefined {
  const matches = (known: Task[]) =>
    tasks.filter((task) => known.some((other) => other.id === task.id && other.user_id === task.user_id)).length;
  const [best] = Object.entries(splits).sort(([, a], [, b]) => matches(b) - matches(a));
  return best && matches(best[1]) > 0 ? best[0] : undefined;
}

function sameTask(a: Task, b: Task): boolean {
  const essence = ({ id, user_id, instruction, actions, outputs }: Task) =>
    JSON.stringify([id, user_id, instruction, actions.map((action) => [action.name, action.arguments]), outputs]);
  return essence(a) === essence(b);
}
