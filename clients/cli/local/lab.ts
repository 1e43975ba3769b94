import { rmSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { randomHex } from "../../../core/protocol/digest.ts";
import { withFile } from "../../formats/file-error.ts";
import { writeJsonFile } from "../../formats/files.ts";
import { LocalLabError } from "../errors.ts";
import { ensureKey } from "./control.ts";
import { findDiskProblem, namingFullDisk } from "./disk.ts";
import { findRunningLab, pathsIn, type RunningLab } from "./folder.ts";
import { localLabInfo } from "./info.ts";
import { tryLock } from "./lock.ts";
import { removeEmptyObjects } from "./object-files.ts";
import { type Runtime, startRuntime } from "./runtime.ts";
import { localSettings } from "./settings.ts";
import { runUpkeep } from "./upkeep.ts";

/** The wait is long enough for a lab that was just killed or stopped to release the lock. */
const LOCK_WAIT_MS = 1500;

export interface LocalLab extends RunningLab {
  apiKey: string;
  stop(): Promise<void>;
}

/** Starts a lab on a data folder, which only one may use at a time. The same folder gives the same key and runs. */
export function startLab(folder: string, port: number, userBaseUrl?: string): Promise<LocalLab> {
  return namingFullDisk(folder, () => lockAndStart(folder, port, userBaseUrl));
}

async function lockAndStart(folder: string, port: number, userBaseUrl?: string): Promise<LocalLab> {
  const paths = pathsIn(folder);
  const release = await withFile(`use ${folder} as a data folder`, async () => {
    await mkdir(paths.storage, { recursive: true, mode: 0o700 });
    return tryLock(folder, LOCK_WAIT_MS);
  });
  if (!release) {
    const other = await findRunningLab(folder);
    const where = other ? `the lab at ${other.host} (process ${other.pid})` : "another lab";
    throw new LocalLabError(
      `The data folder ${folder} is already in use by ${where}. Stop that one with tavernbench stop, or choose another folder with --data.`,
    );
  }

  let runtime: Runtime | undefined;
  const removeRunningFile = () => rmSync(paths.running, { force: true });
  const stopping = new AbortController();
  const stop = async () => {
    stopping.abort();
    removeRunningFile();
    await runtime?.stop();
    removeEmptyObjects(paths.objects);
    release();
  };
  try {
    removeRunningFile();
    removeEmptyObjects(paths.objects);
    const controlSecret = randomHex(32);
    // This code runs from the bundle in dist/, so its own directory holds the built Worker and site.
    runtime = await startRuntime({
      dist: import.meta.dirname,
      storage: paths.storage,
      port,
      variables: {
        ...localSettings(userBaseUrl),
        CONTROL_SECRET: controlSecret,
        LOCAL_LAB_INFO: JSON.stringify(localLabInfo(folder, userBaseUrl)),
      },
      findDiskProblem: () => findDiskProblem(folder),
    });
    const running: RunningLab = { pid: process.pid, host: runtime.host, controlSecret };
    const apiKey = await ensureKey(running, folder);
    await writeJsonFile(paths.running, running);
    void runUpkeep(running, stopping.signal);
    return { ...running, apiKey, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
