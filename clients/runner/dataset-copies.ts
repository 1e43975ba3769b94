import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { DatasetContent, isBuiltIn } from "../../core/protocol/dataset.ts";
import type { DeterministicInputs } from "../../core/protocol/run.ts";
import { domainFor } from "../../scenarios/registry.ts";
import { identify, type LoadedDataset, loadDataset, tasksOf } from "../../scenarios/tau/dataset.ts";
import type { Domain } from "../../scenarios/tau/domain.ts";
import type { TaskContext } from "../../scenarios/tau/editions/edition.ts";
import { type SampledDomain, sampleOf } from "../../scenarios/tau/scenario.ts";
import { FileError, withFile } from "../formats/file-error.ts";
import { readJsonFile, writePrivateFile } from "../formats/files.ts";
import { homeFolder } from "./home.ts";

// No route gives a task's answers while a run is active. So the oracle, a person who plays the customer and an offline
// replay all read the copy that was kept when the data set was added.

const loaded = new Map<string, Promise<LoadedDataset | undefined>>();

function pathOf(id: string): string {
  return join(homeFolder(), "datasets", `${id}.json`);
}

export async function keepCopy(content: DatasetContent): Promise<string> {
  const { id, text } = identify(content);
  await withFile(`use ${homeFolder()} as a data folder`, () => mkdir(homeFolder(), { recursive: true, mode: 0o700 }));
  await writePrivateFile(pathOf(id), text);
  return id;
}

/** Undefined if there is none, or if it is no longer what its id says. */
export async function readCopy(id: string): Promise<DatasetContent | undefined> {
  if (!/^ds_[0-9a-f]+$/.test(id) || !existsSync(pathOf(id))) return undefined;
  const content = DatasetContent.safeParse(await readJsonFile(pathOf(id)).catch(() => null)).data;
  return content && identify(content).id === id ? content : undefined;
}

export function findCopy(id: string): Promise<LoadedDataset | undefined> {
  if (!loaded.has(id))
    loaded.set(
      id,
      readCopy(id).then((content) => content && loadDataset(id, content)),
    );
  return Promise.resolve(loaded.get(id));
}

export async function requireCopy(
  domain: SampledDomain,
  id: string | undefined,
): Promise<{ domain: Domain; dataset: LoadedDataset }> {
  const dataset = id === undefined || isBuiltIn(id) ? sampleOf(domain) : await findCopy(id);
  if (dataset) return { domain: domainFor(dataset) ?? domain, dataset };
  throw new FileError(`This machine has no copy of ${id}. Run tavernbench datasets add here, on the same checkout.`);
}

/** A run's task, with the edition and the data that it is played on. */
export async function findTaskContext(
  builtIn: SampledDomain,
  { dataset: id, split = "", task_id }: DeterministicInputs,
): Promise<TaskContext> {
  const { domain, dataset } = await requireCopy(builtIn, id);
  const task = tasksOf(domain, dataset, split).get(task_id);
  if (!task) throw new FileError(`This machine's copy of ${id} has no task ${task_id}.`);
  return { domain, tables: dataset.tables, task };
}
