import type { Sweep, SweepName } from "../../core/protocol/status.ts";
import { log, logError } from "../../log/log.ts";
import { connect } from "../../store/database.ts";
import { now } from "../../store/ids.ts";
import { recordSweep } from "../../store/sweeps.ts";
import type { Env } from "../env.ts";
import { refreshDiagnoses } from "./refresh-diagnoses.ts";
import { repairRuns } from "./repair.ts";
import { deleteExpiredRuns, deleteOtherExpired } from "./retention.ts";

/**
 * A job must do a bounded amount of work, and be safe to repeat or run concurrently. It returns counts of what it did.
 */
type SweepJob = (env: Env) => Promise<Sweep["counts"]>;

const JOBS: Record<SweepName, SweepJob[]> = {
  repair: [repairRuns, refreshDiagnoses],
  retention: [deleteExpiredRuns, deleteOtherExpired],
};

/** Runs a sweep's jobs and records the result. It never rejects, and a job that fails does not stop the next. */
export async function sweep(env: Env, name: SweepName): Promise<Sweep> {
  let [ok, counts] = [true, {}];
  const failed = (error: unknown) => {
    ok = false;
    logError("sweep_failed", error, { sweep: name });
  };
  for (const job of JOBS[name]) counts = { ...counts, ...(await job(env).catch(failed)) };

  const result = { name, finished_at: now(), ok, counts };
  await recordSweep(connect(env.DB), result).catch(failed);
  if (Object.values(counts).some(Boolean)) log("sweep", { sweep: name, ...counts });
  return { ...result, ok };
}
