import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { DatasetContent, isBuiltIn, type Task } from "../../protocol/dataset.ts";
import type { DeterministicInputs } from "../../protocol/run.ts";
import { identify, type LoadedDataset, loadDataset } from "../../scenarios/tau/dataset.ts";
import type { Domain } from "../../scenarios/tau/domain.ts";
import { sampleOf } from "../../scenarios/tau/scenario.ts";
import { FileError, withFile } from "../cli/errors.ts";
import { readJsonFile, writePrivateFile } from "../cli/files.ts";
import { homeFolder } from "../cli/local/folder.ts";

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

export async function requireCopy(domain: Domain, id: string | undefined): Promise<LoadedDataset> {
  const dataset = id === undefined || isBuiltIn(id) ? sampleOf(domain) : await findCopy(id);
  if (dataset) return dataset;
  throw new FileError(`This machine has no copy of ${id}. Run tavernbench datasets add here, on the same checkout.`);
}

export async function findTask(domain: Domain, { dataset, split = "", task_id }: DeterministicInputs): Promise<Task> {
  const task = (await requireCopy(domain, dataset)).splits.get(split)?.get(task_id);
  if (!task) throw new FileError(`This machine's copy of ${dataset} has no task ${task_id}.`);
  return task;
}
