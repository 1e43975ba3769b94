import { STUDY_SCENARIO } from "../sdk/wire.ts";
import { connect } from "../store/database.ts";
import { activeAmong, deleteRunRows, withForks } from "../store/deletion.ts";
import type { Env } from "./env.ts";
import { forEachEpisode } from "./find-run.ts";

/** This size keeps each statement short, and lets 12,000 runs be deleted within D1's query limit for one invocation. */
const RUNS_PER_DELETE = 200;

/**
 * Removes runs that have expired or been marked as deleted, with all that is derived from them. No route shows them any
 * more, and no object starts from their rows, so whatever this leaves undone the next sweep can finish.
 */
export async function purgeRuns(env: Env, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const db = connect(env.DB);
  const family = await withForks(db, ids);
  // The Durable Objects are erased first, because the rows are the only record that they exist.
  await forEachEpisode(env, await activeAmong(db, family), (episode) => episode.discard());
  for (let start = 0; start < family.length; start += RUNS_PER_DELETE) {
    await deleteRunRows(db, family.slice(start, start + RUNS_PER_DELETE), STUDY_SCENARIO);
  }
}
