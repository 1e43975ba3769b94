import { setTimeout as sleep } from "node:timers/promises";
import { sweep } from "./control.ts";
import type { RunningLab } from "./folder.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/**
 * Runs the sweeps that cron triggers run on a deployed lab. Both run at startup, as the lab may have been off for
 * weeks.
 */
export async function runUpkeep(lab: RunningLab, signal: AbortSignal): Promise<void> {
  // This is wall-clock time, which unlike a timer keeps advancing while a laptop sleeps.
  let retentionDueMs = 0;
  while (!signal.aborted) {
    // The Worker logs what goes wrong, and the next minute tries again.
    await sweep(lab, "repair").catch(() => {});
    if (Date.now() >= retentionDueMs) {
      const done = await sweep(lab, "retention").catch(() => null);
      if (done?.ok && !done.counts.runs_deleted) retentionDueMs = Date.now() + HOUR_MS;
    }
    await sleep(MINUTE_MS, null, { signal }).catch(() => {});
  }
}
