import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../formats/files.ts";
import { isLocked } from "./lock.ts";

/** What a running lab tells other commands about itself. */
const RunningLab = z.object({ pid: z.int().positive(), host: z.string(), controlSecret: z.string() });
export type RunningLab = z.infer<typeof RunningLab>;

/** What a data folder holds, beside its lock. */
export function pathsIn(folder: string): Record<"storage" | "key" | "running" | "log", string> {
  return {
    storage: join(folder, "storage"),
    key: join(folder, "api-key"),
    running: join(folder, "running.json"),
    log: join(folder, "lab.log"),
  };
}

/** The file counts only while the lock is held. A killed lab leaves it behind, and its port may be anyone's now. */
export async function findRunningLab(folder: string): Promise<RunningLab | null> {
  const { running } = pathsIn(folder);
  if (!existsSync(running) || !isLocked(folder)) return null;
  return RunningLab.safeParse(await readJsonFile(running).catch(() => null)).data ?? null;
}
