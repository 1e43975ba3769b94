import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { parseJson } from "../../core/protocol/parse-json.ts";
import type { Sweep } from "../../core/protocol/status.ts";
import type { TraceEntry } from "../../core/protocol/trace.ts";
import { logError } from "../../log/log.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { connect, type Database } from "../../store/database.ts";
import { isOutage } from "../../store/errors.ts";
import { loadScenario } from "../../store/load-scenario.ts";
import { settleCause } from "../../store/reviews.ts";
import { indexStoredRun } from "../../store/run-index.ts";
import { type RunRow, runFromRow } from "../../store/run-row.ts";
import { forEachStaleRun } from "../../store/stale-diagnoses.ts";
import { readTrace } from "../../store/traces.ts";
import type { Env } from "../env.ts";

/** The longest trace takes about 0.4 s to diagnose, and a trigger that fires every minute has 30 s of CPU. */
const RUNS_PER_SWEEP = 50;

/**
 * Reports read the cause from a run's row. This rewrites the rows that an older engine diagnosed, and indexes the runs
 * that an older release stored. Labels and readings still count.
 */
export async function refreshDiagnoses(env: Env): Promise<Sweep["counts"]> {
  const db = connect(env.DB);
  const diagnoses_refreshed = await forEachStaleRun(db, RUNS_PER_SWEEP, (row) => refresh(db, row));
  return { diagnoses_refreshed };
}

/** A run that cannot be diagnosed keeps its old diagnosis. */
async function refresh(db: Database, row: RunRow): Promise<void> {
  try {
    const [run, json] = [runFromRow(row), await readTrace(db, row.id)];
    if (json === null || sha256Hex(json) !== row.sealedSha256) return;
    const trace = parseJson(json) as TraceEntry[];
    if (row.textBytes === null) await indexStoredRun(db, run, trace);
    const diagnosis = diagnose(run, trace, await loadScenario(db, REGISTRY, run));
    await settleCause(db, row.id, diagnosis);
  } catch (error) {
    if (isOutage(error)) throw error;
    logError("diagnosis_failed", error, { run_id: row.id });
  }
}
