import { join } from "node:path";
import pMap from "p-map";
import type { Client } from "../../sdk/client.ts";
import { makeFolder, writeJsonFile } from "../formats/files.ts";

export const EXPORTS_AT_ONCE = 4;

/** Writes each run's verified evidence into a folder, and returns the files. */
export async function exportRuns(client: Client, runIds: string[], folder: string): Promise<string[]> {
  await makeFolder(folder);
  const exportRun = async (id: string) => {
    const evidence = await client.export(id);
    const file = join(folder, `${id}.json`);
    await writeJsonFile(file, evidence);
    return file;
  };
  return pMap(runIds, exportRun, { concurrency: EXPORTS_AT_ONCE });
}
