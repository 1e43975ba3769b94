import { connect } from "../migrations/database.ts";
import type { Env } from "./env.ts";
import { tellEpisodes } from "./find-run.ts";
import { deleteRunRows, forkIdsOf } from "./store/runs.ts";

/** Keeps each delete short, and a whole trial set's within D1's queries for one request. */
const RUNS_PER_DELETE = 200;

/** Deletes runs with all that is derived from them. Forks go first, since each holds its parent's actions. */
export async function deleteRuns(env: Env, ids: string[]): Promise<void> {
  const db = connect(env.DB);
  for (let start = 0; start < ids.length; start += RUNS_PER_DELETE) {
    const batch = ids.slice(start, start + RUNS_PER_DELETE);
    await deleteRuns(env, await forkIdsOf(db, batch));
    const stillHeld = await deleteRunRows(db, batch);
    await tellEpisodes(env, stillHeld, (episode) => episode.discard());
  }
}
