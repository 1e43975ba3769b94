import { and, desc, eq, gt, isNull, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DatasetContent, identify } from "../core/episode/dataset.ts";
import { ApiError } from "../core/protocol/api-error.ts";
import { type Dataset, type DatasetUses, isBuiltIn } from "../core/protocol/dataset.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import { counted } from "../core/protocol/wording.ts";
import type { Caller } from "./caller.ts";
import type { Database } from "./database.ts";
import { now } from "./ids.ts";
import { pack } from "./packed-text.ts";
import { type Page, page } from "./paging.ts";
import { accounts, datasetChunks, datasets, runs, trialSets } from "./schema.ts";
import { visibleTo } from "./visible.ts";

/** How many sets, and how many runs, the refusal to delete a data set names. */
const USES_NAMED = 10;

/** Stores a data set in one transaction. Storing the same content again changes nothing. */
export async function saveDataset(
  db: Database,
  accountId: string,
  content: DatasetContent,
  derivedFrom: string | null,
): Promise<Dataset> {
  const { id, text } = identify(content);
  const { chunks, storedBytes } = pack(text);
  const taskCounts = Object.fromEntries(Object.entries(content.splits).map(([name, tasks]) => [name, tasks.length]));
  const row = {
    id,
    accountId,
    scenarioId: content.scenario_id,
    name: content.domain?.name,
    edition: content.edition,
    taskCounts,
    derivedFrom,
    createdAt: now(),
    storedBytes,
  };
  await db.batch([
    addStoredBytes(db, accountId, sql`${storedBytes} * (1 - ${db.$count(datasets, ownedRow(accountId, id))})`),
    db.insert(datasets).values(row).onConflictDoNothing(),
    ...chunks.map((chunk) =>
      db
        .insert(datasetChunks)
        .values({ datasetId: id, accountId, ...chunk })
        .onConflictDoNothing(),
    ),
  ]);
  return requireDataset(db, accountId, id);
}

/**
 * `name` is an id or an edition. An edition selects the account's latest data set of `scenarioId` that is not derived.
 */
export async function requireDataset(db: Database, accountId: string, name: string, scenarioId = ""): Promise<Dataset> {
  const named = name.startsWith("ds_")
    ? eq(datasets.id, name)
    : and(eq(datasets.edition, name), eq(datasets.scenarioId, scenarioId), isNull(datasets.derivedFrom));
  const [row] = await db
    .select()
    .from(datasets)
    .where(and(eq(datasets.accountId, accountId), named))
    .orderBy(desc(datasets.createdAt))
    .limit(1);
  if (row) return datasetFromRow(row);
  throw new ApiError("dataset_not_found", "This account has no such data set. Add one with tavernbench datasets add.");
}

export function listDatasets(db: Database, accountId: string, query: PageQuery): Promise<Page<Dataset>> {
  const by = { time: datasets.createdAt, id: datasets.id, timeOf: (dataset: Dataset) => dataset.created_at };
  return page(query, by, async ({ after, order, limit }) => {
    const rows = await db
      .select()
      .from(datasets)
      .where(and(eq(datasets.accountId, accountId), after))
      .orderBy(...order)
      .limit(limit);
    return rows.map(datasetFromRow);
  });
}

/** A guard for an insert that names a data set, which may be deleted at that very moment. */
export function hasDataset(db: Database, accountId: string, id: string | null | undefined): SQL | undefined {
  if (!id || isBuiltIn(id)) return undefined;
  return sql`${db.$count(datasets, ownedRow(accountId, id))} = 1`;
}

/** Refuses to delete a data set that is in use, since its runs could no longer be replayed or diagnosed. */
export async function deleteDataset(db: Database, caller: Caller, id: string): Promise<void> {
  const { accountId } = caller;
  const countUses = (table: typeof runs | typeof trialSets) =>
    db.$count(table, and(eq(table.accountId, accountId), eq(table.dataset, id), gt(table.expiresAt, now())));
  const unused = sql`${countUses(runs)} + ${countUses(trialSets)} = 0`;
  const [, , deleted] = await db.batch([
    addStoredBytes(
      db,
      accountId,
      sql`-(select total(${datasets}.stored_bytes) from ${datasets} where ${ownedRow(accountId, id)} and ${unused})`,
    ),
    db
      .delete(datasetChunks)
      .where(and(eq(datasetChunks.datasetId, id), eq(datasetChunks.accountId, accountId), unused)),
    db
      .delete(datasets)
      .where(and(ownedRow(accountId, id), unused))
      .returning({ id: datasets.id }),
  ]);
  if (deleted.length > 0) return;
  const inUse = `${counted(await countUses(runs), "run")} and ${counted(await countUses(trialSets), "trial set")}`;
  throw new ApiError(
    "dataset_in_use",
    `${inUse} need this data set. Delete them first, or wait until they expire.`,
    await findUses(db, caller, id),
  );
}

async function findUses(db: Database, caller: Caller, id: string): Promise<DatasetUses> {
  const [trial_sets, loose] = await db.batch([
    db
      .select({ id: trialSets.id, label: trialSets.label })
      .from(trialSets)
      .where(and(eq(trialSets.dataset, id), visibleTo(caller, trialSets)))
      .orderBy(desc(trialSets.createdAt))
      .limit(USES_NAMED),
    db
      .select({ id: runs.id })
      .from(runs)
      .where(and(eq(runs.dataset, id), isNull(runs.trialSetId), visibleTo(caller, runs)))
      .orderBy(desc(runs.startedAt))
      .limit(USES_NAMED),
  ]);
  return { trial_sets, run_ids: loose.map((run) => run.id) };
}

function ownedRow(accountId: string, id: string): SQL | undefined {
  return and(eq(datasets.id, id), eq(datasets.accountId, accountId));
}

function addStoredBytes(db: Database, accountId: string, bytes: SQL): BatchItem<"sqlite"> {
  return db
    .update(accounts)
    .set({ storedBytes: sql`${accounts.storedBytes} + ${bytes}` })
    .where(eq(accounts.id, accountId));
}

function datasetFromRow({
  id,
  scenarioId,
  name,
  edition,
  taskCounts,
  derivedFrom,
  createdAt,
}: typeof datasets.$inferSelect): Dataset {
  return {
    id,
    scenario_id: scenarioId,
    ...(name && { name }),
    edition,
    splits: Object.keys(taskCounts),
    task_counts: taskCounts,
    derived_from: derivedFrom,
    created_at: createdAt,
  };
}
