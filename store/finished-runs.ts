import { hash } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import type { Scenario } from "../core/episode/scenario.ts";
import { sum } from "../core/protocol/figures.ts";
import type { Run } from "../core/protocol/run.ts";
import type { TraceEntry } from "../core/protocol/trace.ts";
import type { KeyCaller } from "./caller.ts";
import { among, type Database, insertIf } from "./database.ts";
import { addTerms, indexOf } from "./run-index.ts";
import { provenanceColumns, type RunRow } from "./run-row.ts";
import { summaryColumns } from "./run-summary.ts";
import { mayJoin } from "./runs.ts";
import { accounts, HOLDS_ITS_SLOT, runs } from "./schema.ts";
import { traceStatements } from "./traces.ts";

/** A run that was sealed in one go, with no Durable Object. */
export interface SealedRun {
  run: Run;
  trace: TraceEntry[];
  traceJson: string;
  /** The state after each action. */
  states: unknown[];
  /** A hash of what the caller sent, by which a repeat is told from another run in the same trial. */
  contentHash: string;
  /** An unscored run does not hold its trial, so this is what stops a repeat from storing it twice. */
  repeatKey: string | null;
}

export type EarlierRun = Pick<
  RunRow,
  "id" | "taskId" | "trial" | "status" | "verdict" | "outcome" | "retryKey" | "retryBodyHash"
>;

/** Runs are written once this much is waiting, which bounds both the Worker's memory and a batch's size. */
const BATCH_BYTES = 1_000_000;

/** The runs that hold a trial of these runs' tasks, and the unscored ones that these runs repeat. */
export async function findEarlierRuns(
  db: Database,
  setId: string,
  sent: { task_id: string; repeatKey: string }[],
): Promise<EarlierRun[]> {
  const { id, taskId, trial, status, verdict, outcome, retryKey, retryBodyHash } = runs;
  const select = () => db.select({ id, taskId, trial, status, verdict, outcome, retryKey, retryBodyHash }).from(runs);
  const [taskIds, keys] = [sent.map(({ task_id }) => task_id), sent.map(({ repeatKey }) => repeatKey)];
  const found = await db.batch([
    select().where(and(eq(runs.trialSetId, setId), among(taskId, taskIds), HOLDS_ITS_SLOT)),
    select().where(among(retryKey, keys)),
  ]);
  return found.flat();
}

/** Stores sealed runs, several to a transaction. A run whose trial is taken, or whose key or set has gone, is left out. */
export class FinishedRunWriter {
  readonly #db: Database;
  readonly #caller: KeyCaller;
  readonly #scenario: Scenario;
  #waiting: { id: string; statements: BatchItem<"sqlite">[]; storedBytes: number }[] = [];
  #hasStoredAll = true;

  constructor(db: Database, caller: KeyCaller, scenario: Scenario) {
    this.#db = db;
    this.#caller = caller;
    this.#scenario = scenario;
  }

  async add({ run, trace, traceJson, states, contentHash, repeatKey }: SealedRun): Promise<void> {
    const db = this.#db;
    const isStored = sql`exists (select 1 from ${runs} where id = ${run.id})`;
    const { inserts, storedBytes: traceBytes } = traceStatements(db, run.id, traceJson, isStored);
    const index = indexOf(db, run, trace, isStored);
    const storedBytes = traceBytes + index.columns.textBytes;
    const row = {
      ...provenanceColumns(run.id, this.#caller, run),
      ...summaryColumns(this.#scenario, run, trace, states),
      ...index.columns,
      retryKey: repeatKey,
      retryBodyHash: contentHash,
      sealedSha256: hash("sha256", traceJson),
      storedBytes,
    };
    const insertRow = insertIf(db, runs, row, mayJoin(this.#caller, run)).onConflictDoNothing();
    this.#waiting.push({ id: run.id, statements: [insertRow, ...inserts, ...index.inserts], storedBytes });
    if (sum(this.#waiting.map((waiting) => waiting.storedBytes)) >= BATCH_BYTES) await this.finish();
  }

  /** Writes what is waiting, and says whether every run so far has been stored. */
  async finish(): Promise<boolean> {
    const [db, waiting] = [this.#db, this.#waiting.splice(0)];
    const [first, ...rest] = waiting.flatMap(({ statements }) => statements);
    if (!first) return this.#hasStoredAll;
    const ids = waiting.map(({ id }) => id);
    const isNew = among(runs.id, ids);
    const addedBytes = sql`(select total(${runs}.stored_bytes) from ${runs} where ${isNew})`;
    const results = await db.batch([
      first,
      ...rest,
      addTerms(db, ids),
      db
        .update(accounts)
        .set({ storedBytes: sql`${accounts.storedBytes} + ${addedBytes}` })
        .where(eq(accounts.id, this.#caller.accountId)),
      db.select({ id: runs.id }).from(runs).where(isNew),
    ]);
    this.#hasStoredAll &&= (results.at(-1) as unknown[]).length === waiting.length;
    return this.#hasStoredAll;
  }
}
