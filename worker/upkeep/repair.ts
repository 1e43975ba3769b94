import type { Sweep } from "../../core/protocol/status.ts";
import { logError } from "../../log/log.ts";
import { connect } from "../../store/database.ts";
import { now } from "../../store/ids.ts";
import { sampleRunsToRepair } from "../../store/runs.ts";
import { purgeRuns } from "../delete-runs.ts";
import type { Env } from "../env.ts";
import { forEachEpisode } from "../find-run.ts";

/** When more runs qualify, this many are drawn at random, so that long runs cannot crowd out the others. */
const RUNS_PER_SWEEP = 500;
/** Most runs end before they are this old, so the sweep never has to wake their Durable Objects. */
const MIN_RUN_AGE_MS = 60_000;

/**
 * Does what a lost alarm or a request that was cut off has left undone, for the runs that D1 calls active: it ends the
 * abandoned ones, and finishes hand-overs, revocations and deletions.
 */
export async function repairRuns(env: Env): Promise<Sweep["counts"]> {
  const rows = await sampleRunsToRepair(connect(env.DB), now(-MIN_RUN_AGE_MS), RUNS_PER_SWEEP);

  const counts = { handed_over: 0, hand_overs_waiting: 0, unreachable: 0 };
  const kept = new Map(rows.filter((row) => !row.expired).map((row) => [row.id, row]));
  await forEachEpisode(env, [...kept.keys()], async (episode, runId) => {
    try {
      if (kept.get(runId)?.revoked) await episode.revokeKey(runId);
      const state = await episode.repair(runId);
      if (state !== "playing") counts[state === "waiting" ? "hand_overs_waiting" : "handed_over"]++;
    } catch (error) {
      counts.unreachable++;
      logError("repair_failed", error, { run_id: runId });
    }
  });
  await purgeRuns(
    env,
    rows.filter((row) => row.expired).map(({ id }) => id),
  );
  return counts;
}
