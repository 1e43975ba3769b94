import { and, eq, sql } from "drizzle-orm";
import pTimeout from "p-timeout";
import type { StoredDataset } from "../core/episode/dataset.ts";
import type { BuildReference, Registry } from "../core/episode/registry.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import { isBuiltIn } from "../core/protocol/dataset.ts";
import { sum } from "../core/protocol/figures.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import type { Database } from "./database.ts";
import { unpack } from "./packed-text.ts";
import { datasetChunks, datasets } from "./schema.ts";

/** In all. An isolate has 128 MB for every run in it, and the latest data set is kept whatever its size. */
const KEPT_CHARS = 24e6;
/** A load that another request began never ends if that request is cancelled. */
const SHARED_LOAD_MS = 5000;

/** By content hash, the least recently used first. It says nothing of who may use one. */
const loaded = new Map<string, Promise<StoredDataset>>();
const sizes = new Map<string, number>();

/** The build and the data that a run is played on. Only a data set that this isolate has not met costs a query. */
export async function loadScenario(db: Database, registry: Registry, reference: BuildReference): Promise<Scenario> {
  const id = reference.deterministic_inputs.dataset;
  return registry.require(reference, id === undefined || isBuiltIn(id) ? undefined : await sharedDataset(db, id));
}

export async function sharedDataset(db: Database, id: string): Promise<StoredDataset> {
  // With no await before a first load is entered, objects that wake together share it.
  const earlier = loaded.get(id);
  const shared = earlier && (await pTimeout(earlier, { milliseconds: SHARED_LOAD_MS }).catch(() => undefined));
  const loading = shared ? Promise.resolve(shared) : load(db, id);
  loaded.delete(id);
  loaded.set(id, loading);
  return loading;
}

async function load(db: Database, id: string): Promise<StoredDataset> {
  const text = await readDatasetText(db, id);
  sizes.set(id, text.length);
  for (const oldest of loaded.keys()) {
    if (oldest === id || sum([...sizes.values()]) <= KEPT_CHARS) continue;
    loaded.delete(oldest);
    sizes.delete(oldest);
  }
  return { id, content: JSON.parse(text) };
}

export async function readDatasetText(db: Database, id: string): Promise<string> {
  // Any owner's copy will do, and only a whole one has a row.
  const owner = db.select({ accountId: datasets.accountId }).from(datasets).where(eq(datasets.id, id)).limit(1);
  const chunks = await db
    .select({ hex: sql<string>`hex(${datasetChunks.bytes})` })
    .from(datasetChunks)
    .where(and(eq(datasetChunks.datasetId, id), eq(datasetChunks.accountId, owner)))
    .orderBy(datasetChunks.position);
  const text = unpack(chunks, 2 * LIMITS.datasetParts * LIMITS.datasetPartChars);
  if (text === null) throw new Error(`The data set ${id} cannot be read.`);
  return text;
}
