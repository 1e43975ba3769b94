import { asBuiltIn, derive } from "../../../core/episode/dataset.ts";
import { BUILT_IN, isBuiltIn } from "../../../core/protocol/dataset.ts";
import { taskList } from "../../../core/protocol/fix-wording.ts";
import type { Rule } from "../../../core/protocol/rules.ts";
import type { TrialSetRequest } from "../../../core/protocol/trial-set.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { LOG_BUILD } from "../../../scenarios/logs/build.ts";
import { isLogContent, LOG_SCENARIO, LOG_SPLIT } from "../../../scenarios/logs/wire.ts";
import { domainFor, findDomain } from "../../../scenarios/tau/builds.ts";
import { findSplitsFault } from "../../../scenarios/tau/dataset-check.ts";
import type { Domain } from "../../../scenarios/tau/domain.ts";
import { identityOf } from "../../../scenarios/tau/scenario.ts";
import type { DatasetContent, Derivation, EditionName, Task } from "../../../scenarios/tau/wire.ts";
import type { Client } from "../../../sdk/client.ts";
import type { Dataset } from "../../../sdk/wire.ts";
import { distinctiveCalls, guessDomain, namedDomain } from "../../formats/results/guess-domain.ts";
import { matchTasks } from "../../formats/results/match-tasks.ts";
import { refuseResults } from "../../formats/results/refuse-file.ts";
import type { ParsedRun, Results } from "../../formats/results/results.ts";
import { differingField } from "../../formats/results/task-copies.ts";
import { readCopy, saveCopy } from "../../runner/dataset-copies.ts";
import { named, resolveDataset } from "../choose-dataset.ts";
import { notice } from "../output.ts";
import { prepareLog } from "./log-target.ts";

export interface TargetFlags {
  dataset?: string;
  split?: string;
  remapTasks?: boolean;
}

/** What results are regraded on. */
export interface ImportTarget {
  conditions: NonNullable<Results["conditions"]>;
  /** The runs, each under the task that it is to be graded against. */
  runs: ParsedRun[];
  /** Those tasks, as far as this machine knows them. */
  tasks: Task[];
}

type EditionResults = Results & { edition: EditionName };

/**
 * Chooses the data set and split to regrade results on, and checks that they fit. If a file's copies of the tasks
 * differ from the data set's, it uploads a derived data set that has the file's versions.
 */
export async function prepareImportTarget(
  client: Client,
  results: Results,
  flags: TargetFlags,
  rules?: Rule[],
): Promise<ImportTarget> {
  if (results.log) {
    if (flags.dataset ?? flags.split ?? flags.remapTasks)
      refuseResults(results, "it is a log, which is not graded. Leave out --dataset, --split and --remap-tasks");
    const { dataset, runs } = await prepareLog(client, results, results.log, rules);
    const played = { scenario_id: LOG_SCENARIO, scenario_build: LOG_BUILD.identity.build, dataset, split: LOG_SPLIT };
    return { conditions: { ...played, user: { kind: "recorded" } }, runs, tasks: [] };
  }
  const datasets = await client.listDatasets();
  const { edition, conditions } = results;
  if (edition) return prepareResults(client, { ...results, edition }, datasets, flags);
  const id = conditions?.dataset;
  // An export was replayed when it was read, so this machine has its data set even if the lab does not.
  const copy = id && !datasets.some((dataset) => dataset.id === id) ? await readCopy(id) : undefined;
  if (copy) await client.addDataset(copy);
  return { conditions: conditions as ImportTarget["conditions"], runs: results.runs, tasks: [] };
}

async function prepareResults(
  client: Client,
  results: EditionResults,
  datasets: Dataset[],
  flags: TargetFlags,
): Promise<ImportTarget> {
  const fail = (why: string) => refuseResults(results, why);
  const { edition } = results;
  const domain = chooseDomain(
    results,
    datasets.find(({ id }) => id === flags.dataset),
  );
  const filed = results.tasks(taskIdsOf(results.runs));
  const match = flags.dataset === undefined ? await findMatchingDataset(domain, datasets, edition, filed) : undefined;
  const name = match?.id ?? (await resolveDataset(client, flags.dataset ?? edition, domain.id));
  const datasetEdition = isBuiltIn(name)
    ? findDomain(domain.id)?.edition.name
    : datasets.find(({ id }) => id === name)?.edition;
  if (datasetEdition !== edition) fail(`it is from ${edition}, and that data set is ${datasetEdition}'s`);

  const base = match?.content ?? (await contentOf(domain, name));
  const split = flags.split ?? bestSplit(domain, base?.splits ?? {}, filed);
  const known =
    base && (Object.hasOwn(base.splits, split) ? base.splits[split] : fail(`the data set has no split ${split}`));
  const withKnown = (own: Task[]) => [...new Map([...(known ?? []), ...own].map((task) => [task.id, task])).values()];
  const { runs, shuffle } = matchTasks(results.runs, withKnown(filed), () => withKnown(results.tasks()));
  if (shuffle && !flags.remapTasks)
    fail(
      `its task ids look shuffled, since ${shuffle}. To grade each run against the task that it fits, add --remap-tasks`,
    );
  if (shuffle)
    notice(`The file's task ids are shuffled, and ${shuffle}. Each is graded against the task that it fits.`);

  const played = taskIdsOf(runs);
  const own = shuffle ? results.tasks(played) : filed;
  const derivation = { derived_from: name, splits: { [split]: own } };
  const fault = findSplitsFault(domain, derivation.splits, base);
  if (fault) fail(`${fault}. It was read against ${name}, and --dataset names another`);
  const tasks = withKnown(own).filter(({ id }) => played.has(id));
  const [stray] = known ? played.difference(new Set(tasks.map(({ id }) => id))) : [];
  if (stray !== undefined)
    fail(
      `task ${clipped(stray, 120)} is neither in the file nor in the split ${split}. Name the right one with --split`,
    );
  const uncopied = [...played.difference(new Set(own.map(({ id }) => id)))];
  if (uncopied.length > 0)
    notice(
      `The file has no copy of ${taskList(uncopied)}, so those runs are graded against the split ${split} of ${name}.`,
    );

  const conditions = {
    scenario_id: domain.id,
    scenario_build: identityOf(domain).build,
    split,
    user: { kind: "recorded" },
  } satisfies Partial<TrialSetRequest>;
  const differing = lackedBy(known ?? [], own).map(({ id }) => id);
  if (differing.length === 0) return { conditions: { ...conditions, dataset: name }, runs, tasks };
  const { id: dataset } = await addDerived(client, derivation, base, datasets);
  if (known)
    notice(
      `The file's version of ${taskList(differing)} is not in the data set ${name}. The runs are graded against the file's tasks, which are kept as ${dataset}.`,
    );
  return { conditions: { ...conditions, dataset }, runs, tasks };
}

/** The lab marks the new data set as derived, so that an edition's name never picks it. */
async function addDerived(
  client: Client,
  derivation: Derivation,
  base: DatasetContent | undefined,
  listed: Dataset[],
): Promise<Dataset> {
  if (!base) return client.addDataset(derivation);
  const derived = derive(base, derivation);
  const id = await saveCopy(derived);
  const earlier = listed.find((dataset) => dataset.id === id);
  const { derived_from: name } = derivation;
  return earlier ?? client.addDataset({ ...derivation, derived_from: isBuiltIn(name) ? asBuiltIn(base).id : name });
}

/** A team may rename a domain whose policy it has edited, so an unknown name is accepted once a data set is named. */
function chooseDomain(results: EditionResults, listed: Dataset | undefined): Domain {
  const fail = (why: string) => refuseResults(results, why);
  const found = namedDomain(results) ?? guessDomain(results);
  const domain =
    domainFor({ edition: results.edition, scenario_id: found?.id ?? listed?.scenario_id ?? "" }) ??
    fail("no tool in it shows which domain it is from. Name a data set's id with --dataset");
  if (!listed || listed.scenario_id === domain.id) return domain;
  const { task_id, tool } = distinctiveCalls(domain, results)[0] ?? {};
  return fail(
    `it is from ${domain.id}${tool ? ` (task ${task_id} calls ${tool})` : ""}, and that data set is for ${listed.scenario_id}`,
  );
}

/**
 * Finds the latest data set that has the file's tasks, or failing that, one whose records those tasks are valid
 * against. The built-in sample is tried last.
 */
async function findMatchingDataset(
  domain: Domain,
  datasets: Dataset[],
  edition: EditionName,
  tasks: Task[],
): Promise<{ id: string; content: DatasetContent } | undefined> {
  if (tasks.length === 0) return undefined;
  const added = named(datasets, edition).filter(({ scenario_id }) => scenario_id === domain.id);
  let fallback: { id: string; content: DatasetContent } | undefined;
  for (const id of [...added.map((dataset) => dataset.id), BUILT_IN]) {
    const content = await contentOf(domain, id);
    if (!content || findSplitsFault(domain, { tasks }, content)) continue;
    if (lackedBy(Object.values(content.splits).flat(), tasks).length === 0) return { id, content };
    fallback ??= { id, content };
  }
  return fallback;
}

async function contentOf(domain: Domain, id: string): Promise<DatasetContent | undefined> {
  const content = isBuiltIn(id) ? domain.sample?.() : await readCopy(id);
  return content && !isLogContent(content) ? content : undefined;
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

/** Returns the tasks that `known` does not have in the same version. */
function lackedBy(known: Task[], tasks: Task[]): Task[] {
  return tasks.filter((task) => !known.some((other) => other.id === task.id && !differingField(task, other)));
}

function taskIdsOf(runs: ParsedRun[]): Set<string> {
  return new Set(runs.map(({ task_id }) => task_id));
}
