import { derive } from "../../core/episode/dataset.ts";
import { sameJson } from "../../core/protocol/canonical-json.ts";
import { BUILT_IN, isBuiltIn } from "../../core/protocol/dataset.ts";
import { DOMAINS, domainFor, findDomain } from "../../scenarios/tau/builds.ts";
import { findSplitsFault } from "../../scenarios/tau/dataset-check.ts";
import type { Domain } from "../../scenarios/tau/domain.ts";
import type { DatasetContent, Task } from "../../scenarios/tau/wire.ts";
import type { Client } from "../../sdk/client.ts";
import type { Dataset } from "../../sdk/wire.ts";
import { refuseFile } from "../formats/results/refuse-file.ts";
import type { Results } from "../formats/results/results.ts";
import { keepCopy, readCopy } from "../runner/dataset-copies.ts";
import { named, resolveDataset } from "./choose-dataset.ts";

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
  const fail = (why: string) => refuseFile(file, why);
  const datasets = await client.listDatasets();
  const { edition } = results;
  const listed = datasets.find(({ id }) => id === flags.dataset);
  const domain =
    domainFor({ edition, scenario_id: results.scenario_id ?? guessDomain(results)?.id ?? listed?.scenario_id ?? "" }) ??
    fail("no tool in it shows which domain it is from. Name a data set's id with --dataset");
  const fitting = flags.dataset === undefined ? await findFitting(domain, datasets, results) : undefined;
  const name = fitting?.id ?? (await resolveDataset(client, flags.dataset ?? edition, domain.id));
  if (listed && listed.scenario_id !== domain.id) {
    const { task_id, tool } = callsOf(domain, results)[0] ?? {};
    fail(
      `it is from ${domain.id}${tool ? ` (task ${task_id} calls ${tool})` : ""}, and that data set is for ${listed.scenario_id}`,
    );
  }

  const itsEdition = isBuiltIn(name)
    ? findDomain(domain.id)?.edition.name
    : datasets.find(({ id }) => id === name)?.edition;
  if (itsEdition !== edition) fail(`it is from ${edition}, and that data set is ${itsEdition}'s`);

  const base = fitting?.content ?? (await contentOf(domain, name));
  const split = flags.split ?? bestSplit(domain, base?.splits ?? {}, results.tasks);
  const known =
    base && (Object.hasOwn(base.splits, split) ? base.splits[split] : fail(`the data set has no split ${split}`));
  const derivation = { derived_from: name, splits: { [split]: results.tasks } };
  const fault = findSplitsFault(domain, derivation.splits, base);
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
async function findFitting(
  domain: Domain,
  datasets: Dataset[],
  { edition, tasks }: Results,
): Promise<Fitting | undefined> {
  if (tasks.length === 0) return undefined;
  const added = named(datasets, edition).filter(({ scenario_id }) => scenario_id === domain.id);
  let withCustomers: Fitting | undefined;
  for (const id of [...added.map((dataset) => dataset.id), BUILT_IN]) {
    const content = await contentOf(domain, id);
    if (!content || findSplitsFault(domain, { tasks }, content)) continue;
    const known = Object.values(content.splits).flat();
    if (tasks.every((task) => known.some((other) => sameTask(task, other)))) return { id, content };
    withCustomers ??= { id, content };
  }
  return withCustomers;
}

async function contentOf(domain: Domain, id: string): Promise<DatasetContent | undefined> {
  return isBuiltIn(id) ? domain.sample?.() : readCopy(id);
}

/** The domain whose own tools the file calls most. */
function guessDomain(results: Results): Domain | undefined {
  const counts = DOMAINS.map((domain) => ({ domain, count: callsOf(domain, results).length }));
  const [most] = counts.sort((a, b) => b.count - a.count);
  return most?.count ? most.domain : undefined;
}

function callsOf(domain: Domain, { runs, tasks }: Results): { task_id: string; tool: string }[] {
  const isOwn = (name: string) =>
    DOMAINS.every((other) => other.tools.some((tool) => tool.name === name) === (other.id === domain.id));
  return [
    ...tasks.flatMap(({ id, actions }) => actions.map(({ name }) => ({ task_id: id, tool: name }))),
    ...runs.flatMap(({ task_id, moves }) => moves.map(({ action }) => ({ task_id, tool: action.name ?? "" }))),
  ].filter(({ tool }) => isOwn(tool));
}

/** The one that has most of the tasks, and of equals the edition's default. */
function bestSplit(domain: Domain, splits: Record<string, Task[]>, tasks: Task[]): string {
  const { defaultSplit } = domain.edition;
  const matches = (known: Task[]) =>
    tasks.filter((task) => known.some((other) => other.id === task.id && other.user_id === task.user_id)).length;
  const [best] = Object.entries(splits).sort(
    ([nameA, a], [nameB, b]) =>
      matches(b) - matches(a) || Number(nameB === defaultSplit) - Number(nameA === defaultSplit),
  );
  return best && matches(best[1]) > 0 ? best[0] : defaultSplit;
}

/** A results file does not hold a script. */
function sameTask({ script: _a, ...a }: Task, { script: _b, ...b }: Task): boolean {
  return a.id === b.id && sameJson(a, b);
}
