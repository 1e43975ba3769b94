import type { Sweep } from "../../core/protocol/status.ts";
import { connect } from "../../store/database.ts";
import { deleteExpiredRows, expiredRunIds } from "../../store/expiry.ts";
import { purgeRuns } from "../delete-runs.ts";
import type { Env } from "../env.ts";

/** Each hourly sweep deletes at most this many, to keep within the 1,000 queries that D1 allows an invocation. */
export const EXPIRED_RUNS_PER_SWEEP = 12_000;
const OTHER_ROWS_PER_SWEEP = 1000;

/** Every read already hides expired runs, so callers cannot tell if this is late or only partly done. */
export async function deleteExpiredRuns(env: Env): Promise<Sweep["counts"]> {
  const expired = await expiredRunIds(connect(env.DB), EXPIRED_RUNS_PER_SWEEP);
  await purgeRuns(env, expired);
  return { runs_deleted: expired.length };
}

export async function deleteOtherExpired(env: Env): Promise<Sweep["counts"]> {
  return { trial_sets_deleted: await deleteExpiredRows(connect(env.DB), OTHER_ROWS_PER_SWEEP) };
}
