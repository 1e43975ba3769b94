import { spawn } from "node:child_process";
import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withFile } from "../../formats/file-error.ts";
import { readTextFile } from "../../formats/files.ts";
import { LocalLabError } from "../errors.ts";
import { notice } from "../output.ts";
import { idleMs } from "./control.ts";
import { findRunningLab, pathsIn, type RunningLab } from "./folder.ts";
import { isLocked } from "./lock.ts";

const IDLE_STOP_MINUTES = 30;
const START_STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 50;

/** Returns the lab that uses this data folder, after starting it in the background if it is not running. */
export async function ensureRunning(folder: string, userBaseUrl?: string): Promise<RunningLab> {
  const running = await findRunningLab(folder);
  if (running) return running;

  const { log } = pathsIn(folder);
  const logFile = await withFile(`use ${folder} as a data folder`, async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return open(log, "w", 0o600);
  });
  const args = [
    join(import.meta.dirname, "cli.js"),
    "serve",
    "--data",
    folder,
    "--idle-minutes",
    String(IDLE_STOP_MINUTES),
    "--background",
    ...(userBaseUrl ? ["--user-base-url", userBaseUrl] : []),
  ];
  const child = spawn(process.execPath, args, {
    cwd: folder,
    detached: true,
    stdio: ["ignore", logFile.fd, logFile.fd],
  });
  child.unref();
  await logFile.close();

  // If another command has started a lab meanwhile, our child exits and that lab is used instead.
  for (const deadline = Date.now() + START_STOP_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const lab = await findRunningLab(folder);
    if (lab) {
      notice(
        `Started the local lab at ${lab.host}. It stops after ${IDLE_STOP_MINUTES} idle minutes, or with: tavernbench stop`,
      );
      return lab;
    }
    if (child.exitCode !== null && !isLocked(folder)) break;
  }
  throw new LocalLabError(`The local lab did not start. ${log} says: ${(await readTextFile(log)).trim() || "nothing"}`);
}

/** Stops the folder's lab and waits until it and its workerd are gone. Returns false if none was running. */
export async function stopRunning(folder: string): Promise<boolean> {
  const lab = await findRunningLab(folder);
  if (!lab) return false;
  process.kill(lab.pid, "SIGTERM");
  for (const deadline = Date.now() + START_STOP_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    if (!isLocked(folder)) return true;
  }
  throw new LocalLabError(`The local lab (process ${lab.pid}) did not stop.`);
}

/** Resolves once the lab has had no API request for `limitMs`. */
export async function whenIdle(lab: RunningLab, limitMs: number): Promise<void> {
  for (let idle = 0; idle < limitMs; idle = await idleMs(lab)) await sleep(limitMs - idle, undefined, { ref: false });
}
