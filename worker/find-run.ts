import pMap from "p-map";
import { ApiError } from "../core/protocol/api-error.ts";
import type { RetryRecord } from "../core/protocol/idempotency.ts";
import { type Access, takes } from "../core/protocol/routes.ts";
import type { Run } from "../core/protocol/run.ts";
import type { Episode, SentSnapshot } from "../durable/episode.ts";
import type { Caller } from "../store/caller.ts";
import { connect, type Database } from "../store/database.ts";
import { isOutage, isOverloaded } from "../store/errors.ts";
import { isRunId } from "../store/ids.ts";
import { readRetries } from "../store/retries.ts";
import { type RunRow, runFromRow } from "../store/run-row.ts";
import { findRunRow, findRunRows } from "../store/runs.ts";
import { readTrace } from "../store/traces.ts";
import { requireOwnKey } from "../store/visible.ts";
import type { Context, Env } from "./env.ts";
import { authorize, presentedHash } from "./http/access.ts";
import { pathId } from "./http/endpoint.ts";

/** A run that the caller may see, whether its object still holds it or D1 has it. */
export interface FoundRun {
  run: Run;
  /** True while the run's Durable Object still has it, before the hand-over to D1. */
  inDurableObject: boolean;
  sealedSha256: string | null;
  token?: SentSnapshot["token"];
  /** Reads the trace's text, or returns null when the stored bytes cannot be read. */
  traceJson(): Promise<string | null>;
  retries(): Promise<RetryRecord[]>;
}

/** Returns a fresh stub each time, since one that has thrown may stay broken. */
export function episodeOf(env: Env, runId: string): DurableObjectStub<Episode> {
  return env.EPISODES.getByName(runId);
}

/** Concurrency is bounded because each Durable Object may write to D1, which runs one query at a time. */
const EPISODE_CONCURRENCY = 16;

/** Calls `tell` on every run's Durable Object, even if some calls fail, and only then throws the first failure. */
export async function forEachEpisode(
  env: Env,
  runIds: string[],
  tell: (episode: DurableObjectStub<Episode>, runId: string) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  await pMap(runIds, (runId) => tell(episodeOf(env, runId), runId).catch((error: unknown) => errors.push(error)), {
    concurrency: EPISODE_CONCURRENCY,
  });
  if (errors.length > 0) throw errors[0];
}

/** Authorizes the request and finds the run in its path. While D1 is down, a key still reaches what an object holds. */
export async function authorizeAndFindRun(
  c: Context,
  access: Exclude<Access, "anyone">,
  id = pathId(c),
): Promise<FoundRun> {
  try {
    const caller = await authorize(c, access);
    // The routes that are closed to a session play the run, which the owner's view does not allow either.
    if (!takes(access, "session")) await requireOwnKey(connect(c.env.DB), caller, "run", id);
    return await findRun(c.env, caller, id);
  } catch (error) {
    const hash = isOutage(error) && !isOverloaded(error) && isRunId(id) ? presentedHash(c) : null;
    const snapshot = hash && (await episodeOf(c.env, id).snapshotFor({ hash, access }));
    if (!snapshot) throw error;
    return fromSnapshot(snapshot);
  }
}

export async function findRun(env: Env, caller: Caller, id: string): Promise<FoundRun> {
  const db = connect(env.DB);
  const row = await requireRow(db, caller, id);
  if (row.status !== "active") return fromRow(db, row);
  const snapshot = await episodeOf(env, id).snapshot(id);
  // With no snapshot, the hand-over finished after the row was read.
  return snapshot ? fromSnapshot(snapshot) : fromRow(db, await requireRow(db, caller, id));
}

/**
 * Returns a row's run without its trace. A row is not updated during play, so an active run is read from its object.
 */
export async function currentRun(env: Env, caller: Caller, row: RunRow): Promise<Run | undefined> {
  if (row.status !== "active") return runFromRow(row);
  const run = await episodeOf(env, row.id).summary(row.id);
  if (run) return run;
  const handedOver = await findRunRow(connect(env.DB), caller, row.id);
  return handedOver && runFromRow(handedOver);
}

/** Returns each of these runs once, without its trace. Any that the caller cannot see is left out. */
export async function findRuns(env: Env, caller: Caller, ids: string[]): Promise<Run[]> {
  const rows = await findRunRows(connect(env.DB), caller, ids);
  const found = await pMap(rows, (row) => currentRun(env, caller, row), { concurrency: EPISODE_CONCURRENCY });
  return found.filter((run) => run !== undefined);
}

export function requireEnded(run: Run, what: string): void {
  if (run.status === "active")
    throw new ApiError("run_active", `${what} needs a run that has ended. Finish or abort it first.`);
}

/** For a change to a run's row. The hand-over writes the rules' diagnosis there, and would write over that change. */
export function requireStored({ inDurableObject }: FoundRun): void {
  if (inDurableObject) throw new ApiError("service_unavailable", "The run is still being stored. Try again.");
}

function runNotFound(caller: Caller): ApiError {
  const advice =
    caller.kind === "key" && !caller.hasOwnersView
      ? " To see all of the account's runs, use tavernbench login in place of the key."
      : "";
  return new ApiError(
    "run_not_found",
    `There is no such run. A run lasts 45 days, and only its account and the key that started it can see it.${advice}`,
  );
}

async function requireRow(db: Database, caller: Caller, id: string): Promise<RunRow> {
  const row = await findRunRow(db, caller, id);
  if (!row) throw runNotFound(caller);
  return row;
}

function fromSnapshot({ run, sealedSha256, traceUtf8, retries, token }: SentSnapshot): FoundRun {
  const traceJson = async () => new TextDecoder().decode(traceUtf8);
  return { run, inDurableObject: true, sealedSha256, token, traceJson, retries: async () => retries };
}

function fromRow(db: Database, row: RunRow): FoundRun {
  return {
    run: runFromRow(row),
    inDurableObject: false,
    sealedSha256: row.sealedSha256,
    traceJson: () => readTrace(db, row.id),
    retries: () => readRetries(db, row.id),
  };
}
