import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Build } from "../../core/episode/build.ts";
import { asBuiltIn, identify, type StoredDataset } from "../../core/episode/dataset.ts";
import { isBuiltIn } from "../../core/protocol/dataset.ts";
import type { DeterministicInputs } from "../../core/protocol/run.ts";
import { isLogContent, LOG_NOT_PLAYABLE, LogContent } from "../../scenarios/logs/wire.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { domainFor } from "../../scenarios/tau/builds.ts";
import { type LoadedDataset, loadDataset, taskContext } from "../../scenarios/tau/dataset.ts";
import type { Domain, SampledDomain, TaskContext } from "../../scenarios/tau/domain.ts";
import { ownDomain } from "../../scenarios/tau/own/domain.ts";
import { DatasetContent } from "../../scenarios/tau/wire.ts";
import type { Client } from "../../sdk/client.ts";
import { FileError, withFile } from "../formats/file-error.ts";
import { readJsonFile, writePrivateFile } from "../formats/files.ts";
import { homeFolder } from "./home.ts";

// No route gives a task's answers while a run is active. So the oracle, a person who plays the customer and an offline
// replay all read the copy that was kept when the data set was added.

type Content = DatasetContent | LogContent;

const copies = new Map<string, Promise<StoredDataset<Content> | undefined>>();

function pathOf(id: string): string {
  return join(homeFolder(), "datasets", `${id}.json`);
}

export async function saveCopy(content: Content): Promise<string> {
  const { id, text } = identify(content);
  await withFile(`use ${homeFolder()} as a data folder`, () => mkdir(homeFolder(), { recursive: true, mode: 0o700 }));
  await writePrivateFile(pathOf(id), text);
  return id;
}

/** Keeps a copy, and gives the lab the data set unless it has it. Returns its id. */
export async function saveAndUpload(client: Client, content: Content): Promise<string> {
  const id = await saveCopy(content);
  if (!(await client.listDatasets()).some((dataset) => dataset.id === id)) await client.addDataset(content);
  return id;
}

/** Reads the local copy of a data set. Returns undefined if there is none, or if it no longer hashes to its id. */
export async function readCopy(id: string): Promise<Content | undefined> {
  if (!/^ds_[0-9a-f]+$/.test(id) || !existsSync(pathOf(id))) return undefined;
  const content = DatasetContent.or(LogContent).safeParse(await readJsonFile(pathOf(id)).catch(() => null)).data;
  return content && identify(content).id === id ? content : undefined;
}

export function findCopy(id: string): Promise<StoredDataset<Content> | undefined> {
  const copy = copies.get(id) ?? readCopy(id).then((content) => content && { id, content });
  copies.set(id, copy);
  return copy;
}

/** Returns the data set that a build plays under this id: its built-in sample, or the local copy of an upload. */
export async function requireDatasetOf(build: Build, id: string | undefined): Promise<StoredDataset | undefined> {
  if (!build.datasets) return undefined;
  const isSample = id === undefined || isBuiltIn(id);
  const dataset = isSample ? (REGISTRY.sampleOf(build, id) ?? REGISTRY.sampleOf(build)) : await findCopy(id);
  if (dataset) return dataset;
  throw new FileError(missingCopy(id));
}

/** Loads a data set, with the version of the domain that plays it. Throws if there is no local copy. */
export async function requireCopy(
  builtIn: SampledDomain | undefined,
  id: string | undefined,
): Promise<{ domain: Domain; dataset: LoadedDataset }> {
  const found = id === undefined || isBuiltIn(id) ? builtIn && asBuiltIn(builtIn.sample()) : await findCopy(id);
  if (found && isLogContent(found.content)) throw new FileError(LOG_NOT_PLAYABLE);
  const stored = found as StoredDataset<DatasetContent> | undefined;
  const domain = stored?.content.domain ? ownDomain(stored.content) : stored && (domainFor(stored.content) ?? builtIn);
  if (!stored || !domain) throw new FileError(missingCopy(id));
  return { domain, dataset: loadDataset(stored) };
}

/** Returns a run's task, with the domain and the data that it is played on. */
export async function findTaskContext(
  builtIn: SampledDomain | undefined,
  inputs: DeterministicInputs,
): Promise<TaskContext> {
  const { domain, dataset } = await requireCopy(builtIn, inputs.dataset);
  return taskContext(domain, dataset, inputs);
}

function missingCopy(id: string | undefined): string {
  return `This machine has no copy of ${id}. Run tavernbench datasets add here, on the same checkout, or play the same --domain here.`;
}
