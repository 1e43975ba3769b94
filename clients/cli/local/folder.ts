import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../formats/files.ts";
import { isLocked } from "./lock.ts";

/** What a running lab tells other commands about itself. */
const RunningLab = z.object({ pid: z.int().positive(), host: z.string(), controlSecret: z.string() });
export type RunningLab = z.infer<typeof RunningLab>;

/** Returns the paths in a data folder, apart from its lock file. */
export function pathsIn(folder: string): Record<"storage" | "objects" | "key" | "running" | "log", string> {
  return {
    storage: join(folder, "storage"),
    objects: join(folder, "storage/do/tavernbench-Episode"),
    key: join(folder, "api-key"),
    running: join(folder, "running.json"),
    log: join(folder, "lab.log"),
  };
}

/**
 * Trusts running.json only while the folder is locked. A killed lab leaves the file behind, and another program may
 * have taken its port since.
 */
export async function findRunningLab(folder: string): Promise<RunningLab | null> {
  const { running } = pathsIn(folder);
  if (!existsSync(running) || !isLocked(folder)) return null;
  return RunningLab.safeParse(await readJsonFile(running).catch(() => null)).data ?? null;
}
