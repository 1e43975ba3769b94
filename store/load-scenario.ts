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

/** The cache's total size is capped, since all runs in an isolate share 128 MB. The latest data set is always kept. */
const MAX_CACHED_CHARS = 24e6;
/** Waiting for another request's load needs a timeout, because that load never settles if its request is cancelled. */
const SHARED_LOAD_TIMEOUT_MS = 5000;

/** Data sets by id, the least recently used first. All accounts share it, so callers must check ownership in D1. */
const cache = new Map<string, Promise<StoredDataset>>();
const cachedChars = new Map<string, number>();

/** Opens the build and the data that a run is played on. Only an uploaded data set that is not cached costs a query. */
export async function loadScenario(db: Database, registry: Registry, reference: BuildReference): Promise<Scenario> {
  const id = reference.deterministic_inputs.dataset;
  return registry.require(reference, id === undefined || isBuiltIn(id) ? undefined : await sharedDataset(db, id));
}

export async function sharedDataset(db: Database, id: string): Promise<StoredDataset> {
  // Nothing is awaited before a first load is cached, so Durable Objects that wake together share that load.
  const earlier = cache.get(id);
  const shared = earlier && (await pTimeout(earlier, { milliseconds: SHARED_LOAD_TIMEOUT_MS }).catch(() => undefined));
  const loading = shared ? Promise.resolve(shared) : load(db, id);
  cache.delete(id);
  cache.set(id, loading);
  return loading;
}

async function load(db: Database, id: string): Promise<StoredDataset> {
  const text = await readDatasetText(db, id);
  cachedChars.set(id, text.length);
  for (const oldest of cache.keys()) {
    if (oldest === id || sum([...cachedChars.values()]) <= MAX_CACHED_CHARS) continue;
    cache.delete(oldest);
    cachedChars.delete(oldest);
  }
  return { id, content: JSON.parse(text) };
}

export async function readDatasetText(db: Database, id: string): Promise<string> {
  // The id is a hash of the content, so any account's copy will do. A copy has a row only if it is complete.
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
