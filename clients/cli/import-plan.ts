import { derive } from "../../core/episode/dataset.ts";
import { sameJson } from "../../core/protocol/canonical-json.ts";
import { BUILT_IN, isBuiltIn } from "../../core/protocol/dataset.ts";
import { DOMAINS, domainFor, findDomain } from "../../scenarios/tau/builds.ts";
import { findSplitsFault } from "../../scenarios/tau/dataset-check.ts";
import type { Domain } from "../../scenarios/tau/domain.ts";
import { identityOf } from "../../scenarios/tau/scenario.ts";
import type { DatasetContent, Task } from "../../scenarios/tau/wire.ts";
import type { Client } from "../../sdk/client.ts";
import type { Dataset } from "../../sdk/wire.ts";
import { refuseFile } from "../formats/results/refuse-file.ts";
import type { Results } from "../formats/results/results.ts";
import { readCopy, saveCopy } from "../runner/dataset-copies.ts";
import { named, resolveDataset } from "./choose-dataset.ts";

export interface ImportTarget {
  scenario_id: string;
  scenario_build: string;
  dataset: string;
  split: string;
}

interface DatasetMatch {
  id: string;
  content: DatasetContent;
}

/**
 * Chooses the data set and split to regrade a results file on, and checks that the file fits them. If the file's copies
 * of the tasks differ from the data set's, it uploads a derived data set that has the file's versions.
 */
export async function prepareImportTarget(
  client: Client,
  file: string,
  results: Results,
  flags: Partial<ImportTarget>,
): Promise<ImportTarget> {
  const fail = (why: string) => refuseFile(file, why);
  const datasets = await client.listDatasets();
  const { edition } = results;
  const listed = datasets.find(({ id }) => id === flags.dataset);
  const domain =
    domainFor({ edition, scenario_id: results.scenario_id ?? guessDomain(results)?.id ?? listed?.scenario_id ?? "" }) ??
    fail("no tool in it shows which domain it is from. Name a data set's id with --dataset");
  const match = flags.dataset === undefined ? await findMatchingDataset(domain, datasets, results) : undefined;
  const name = match?.id ?? (await resolveDataset(client, flags.dataset ?? edition, domain.id));
  if (listed && listed.scenario_id !== domain.id) {
    const { task_id, tool } = distinctiveCalls(domain, results)[0] ?? {};
    fail(
      `it is from ${domain.id}${tool ? ` (task ${task_id} calls ${tool})` : ""}, and that data set is for ${listed.scenario_id}`,
    );
  }

  const datasetEdition = isBuiltIn(name)
    ? findDomain(domain.id)?.edition.name
    : datasets.find(({ id }) => id === name)?.edition;
  if (datasetEdition !== edition) fail(`it is from ${edition}, and that data set is ${datasetEdition}'s`);

  const base = match?.content ?? (await contentOf(domain, name));
  const split = flags.split ?? bestSplit(domain, base?.splits ?? {}, results.tasks);
  const known =
    base && (Object.hasOwn(base.splits, split) ? base.splits[split] : fail(`the data set has no split ${split}`));
  const derivation = { derived_from: name, splits: { [split]: results.tasks } };
  const fault = findSplitsFault(domain, derivation.splits, base);
  if (fault) fail(`${fault}. It was read against ${name}, and --dataset names another`);
  const taskIds = new Set([...(known ?? []), ...results.tasks].map(({ id }) => id));
  const stray = known && results.runs.find(({ task_id }) => !taskIds.has(task_id));
  if (stray) fail(`task ${stray.task_id} is neither in the file nor in the split ${split}`);

  const target = { scenario_id: domain.id, scenario_build: identityOf(domain).build, split };
  const same = (task: Task) => known?.some((other) => sameTask(task, other));
  if (results.tasks.every(same)) return { ...target, dataset: name };
  const derived = base && derive(base, derivation);
  if (derived) await saveCopy(derived);
  // The built-in data belongs to no account, so the lab cannot derive from it and is sent the whole content.
  return { ...target, dataset: (await client.addDataset(isBuiltIn(name) && derived ? derived : derivation)).id };
}

/**
 * Finds the latest data set that has the file's tasks, or failing that, one whose records those tasks are valid
 * against. The built-in sample is tried last.
 */
async function findMatchingDataset(
  domain: Domain,
  datasets: Dataset[],
  { edition, tasks }: Results,
): Promise<DatasetMatch | undefined> {
  if (tasks.length === 0) return undefined;
  const added = named(datasets, edition).filter(({ scenario_id }) => scenario_id === domain.id);
  let fallback: DatasetMatch | undefined;
  for (const id of [...added.map((dataset) => dataset.id), BUILT_IN]) {
    const content = await contentOf(domain, id);
    if (!content || findSplitsFault(domain, { tasks }, content)) continue;
    const known = Object.values(content.splits).flat();
    if (tasks.every((task) => known.some((other) => sameTask(task, other)))) return { id, content };
    fallback ??= { id, content };
  }
  return fallback;
}

async function contentOf(domain: Domain, id: string): Promise<DatasetContent | undefined> {
  return isBuiltIn(id) ? domain.sample?.() : readCopy(id);
}

/** Guesses the domain by counting the file's calls to tools that only one domain has. */
function guessDomain(results: Results): Domain | undefined {
  const counts = DOMAINS.map((domain) => ({ domain, count: distinctiveCalls(domain, results).length }));
  const [most] = counts.sort((a, b) => b.count - a.count);
  return most?.count ? most.domain : undefined;
}

function distinctiveCalls(domain: Domain, { runs, tasks }: Results): { task_id: string; tool: string }[] {
  const isOwn = (name: string) =>
    DOMAINS.every((other) => other.tools.some((tool) => tool.name === name) === (other.id === domain.id));
  return [
    ...tasks.flatMap(({ id, actions }) => actions.map(({ name }) => ({ task_id: id, tool: name }))),
    ...runs.flatMap(({ task_id, moves }) => moves.map(({ action }) => ({ task_id, tool: action.name ?? "" }))),
  ].filter(({ tool }) => isOwn(tool));
}

/** Returns the split that has the most of these tasks. On a tie, the edition's default split is preferred. */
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

/** Compares two tasks apart from their customer scripts, which a results file does not hold. */
function sameTask({ script: _a, ...a }: Task, { script: _b, ...b }: Task): boolean {
  return a.id === b.id && sameJson(a, b);
}
