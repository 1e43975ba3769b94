import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { searchableText, toolsCalled } from "../core/episode/searchable.ts";
import { turnsOf } from "../core/episode/turns.ts";
import { sum } from "../core/protocol/figures.ts";
import { utf8Length } from "../core/protocol/json.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import type { Run } from "../core/protocol/run.ts";
import type { TraceEntry } from "../core/protocol/trace.ts";
import { among, type Database, insertIf } from "./database.ts";
import { accounts, runs, runTerms, runTexts } from "./schema.ts";

// This file writes what lets an ended run be found by its findings, its tools and its words.

/** At up to three bytes each, these fit one of D1's rows with room to spare. */
const CHUNK_CHARS = 300_000;
/** A chunk runs on into the next by more than the longest search, which folding can make several times longer. */
const OVERLAP_CHARS = 8 * LIMITS.labelChars;

/** The columns of a run's row that list each kind of term. */
export const TERM_LISTS = { finding: [runs.policyCodes, runs.findingCodes], tool: [runs.tools] };
export type TermKind = keyof typeof TERM_LISTS;

export function isTermKind(name: string): name is TermKind {
  return Object.hasOwn(TERM_LISTS, name);
}

export interface RunIndex {
  /** For the run's row. The caller also counts `textBytes` in the stored bytes of the run and of its account. */
  columns: { tools: string[]; textBytes: number };
  /** They store the run's words if the guard holds, one for each chunk. */
  inserts: BatchItem<"sqlite">[];
}

/** Words are searched within one trial set, so a run outside any stores none. */
export function indexOf(db: Database, run: Run, trace: readonly TraceEntry[], guard: SQL): RunIndex {
  const turns = turnsOf(run, trace);
  const whole = run.trial_set_id ? searchableText(turns) : "";
  const chunks = Array.from({ length: Math.ceil(whole.length / CHUNK_CHARS) }, (_, position) =>
    whole.slice(position * CHUNK_CHARS, (position + 1) * CHUNK_CHARS + OVERLAP_CHARS).toWellFormed(),
  );
  return {
    columns: { tools: toolsCalled(turns), textBytes: sum(chunks.map(utf8Length)) },
    inserts: chunks.map((text, position) =>
      insertIf(db, runTexts, { runId: run.id, position, text }, guard).onConflictDoNothing(),
    ),
  };
}

/** A batch has a size limit, so this writes every chunk but the first. The caller's batch takes what it returns. */
export async function stageText({ inserts }: RunIndex): Promise<BatchItem<"sqlite">[]> {
  for (const insert of inserts.slice(1)) await insert;
  return inserts.slice(0, 1);
}

/** Copies these runs' terms from their rows, so in a batch it must follow the statements that write those. */
export function addTerms(db: Database, runIds: string[]): BatchItem<"sqlite"> {
  const selects = Object.entries(TERM_LISTS).flatMap(([kind, lists]) =>
    lists.map(
      (list) => sql`select ${runs.id}, ${kind}, value, ${runs.accountId}, ${runs.startedAt}
        from ${runs}, json_each(${list}) where ${among(runs.id, runIds)}`,
    ),
  );
  return db.insert(runTerms).select(sql.join(selects, sql` union all `)).onConflictDoNothing();
}

/** Statements for the batch that rewrites a run's diagnosis, to follow the one that does. */
export function replaceFindings(db: Database, runId: string): BatchItem<"sqlite">[] {
  return [
    db.delete(runTerms).where(and(eq(runTerms.runId, runId), eq(runTerms.kind, "finding"))),
    addTerms(db, [runId]),
  ];
}

/** Indexes a run that an earlier release stored. A repeat, or a call for a run that has gone, changes nothing. */
export async function indexStoredRun(db: Database, run: Run, trace: readonly TraceEntry[]): Promise<void> {
  const isWaiting = and(eq(runs.id, run.id), isNull(runs.textBytes));
  const index = indexOf(db, run, trace, sql`${db.$count(runs, isWaiting)} = 1`);
  const { textBytes } = index.columns;
  await db.batch([
    db
      .update(accounts)
      .set({ storedBytes: sql`${accounts.storedBytes} + ${textBytes}` })
      .where(eq(accounts.id, db.select({ id: runs.accountId }).from(runs).where(isWaiting))),
    ...(await stageText(index)),
    db
      .update(runs)
      .set({ ...index.columns, storedBytes: sql`${runs.storedBytes} + ${textBytes}` })
      .where(isWaiting),
    addTerms(db, [run.id]),
  ]);
}
