import { and, eq, sql } from "drizzle-orm";
import type { Database } from "../migrations/database.ts";
import { datasetChunks, datasets } from "../migrations/schema.ts";
import { type DatasetContent, isBuiltIn } from "../protocol/dataset.ts";
import { LIMITS } from "../protocol/limits.ts";
import { type Played, requireBuild } from "../scenarios/registry.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import { type LoadedDataset, loadDataset } from "../scenarios/tau/dataset.ts";
import { unpack } from "./packed-text.ts";
import { within } from "./within.ts";

const KEPT = 4;
/** A load that another request began never ends if that request is cancelled. */
const SHARED_LOAD_MS = 5000;

/** By content hash, the least recently used first. It says nothing of who may use one. */
const loaded = new Map<string, Promise<LoadedDataset>>();

/** The build and the data that a run is played on. Only a data set that this isolate has not met costs a query. */
export async function loadScenario(db: Database, played: Played): Promise<Scenario> {
  const id = played.deterministic_inputs.dataset;
  return requireBuild(played, id === undefined || isBuiltIn(id) ? undefined : await sharedDataset(db, id));
}

export async function sharedDataset(db: Database, id: string): Promise<LoadedDataset> {
  // With no await before a first load is entered, objects that wake together share it.
  const earlier = loaded.get(id);
  const shared = earlier && (await within(SHARED_LOAD_MS, earlier).catch(() => undefined));
  const loading = shared
    ? Promise.resolve(shared)
    : readDatasetContent(db, id).then((content) => loadDataset(id, content));
  loaded.delete(id);
  loaded.set(id, loading);
  for (const oldest of [...loaded.keys()].slice(0, -KEPT)) loaded.delete(oldest);
  return loading;
}

export async function readDatasetContent(db: Database, id: string): Promise<DatasetContent> {
  // Any owner's copy will do, and only a whole one has a row.
  const owner = db.select({ accountId: datasets.accountId }).from(datasets).where(eq(datasets.id, id)).limit(1);
  const chunks = await db
    .select({ hex: sql<string>`hex(${datasetChunks.bytes})` })
    .from(datasetChunks)
    .where(and(eq(datasetChunks.datasetId, id), eq(datasetChunks.accountId, owner)))
    .orderBy(datasetChunks.position);
  const text = unpack(chunks, 2 * LIMITS.datasetParts * LIMITS.datasetPartChars);
  if (text === null) throw new Error(`The data set ${id} cannot be read.`);
  return JSON.parse(text);
}
