import { join } from "node:path";
import pMap, { pMapIterable } from "p-map";
import { counted } from "../../core/protocol/wording.ts";
import type { Client } from "../../sdk/client.ts";
import type { EvidenceExport } from "../../sdk/wire.ts";
import { makeFolder, writeJsonFile } from "../formats/files.ts";
import { notice } from "./output.ts";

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

/** Yields each run's verified evidence in order. It reads only a few runs ahead, so a large set needs little memory. */
export function verifiedRuns(client: Client, runIds: string[]): AsyncIterable<EvidenceExport> {
  return pMapIterable(runIds, (id) => client.export(id), { concurrency: EXPORTS_AT_ONCE });
}

/** Lists a set's ended runs by task and then by trial. An unscored run comes before the one that replaced it. */
export async function endedRunIds(client: Client, setId: string): Promise<string[]> {
  const { trial_set } = await client.getTrialSet(setId);
  const positions = new Map(trial_set.task_ids.map((id, position) => [id, position]));
  const runs = await Array.fromAsync(client.runs({ trial_set_id: trial_set.id }), (run) => ({
    id: run.id,
    isEnded: run.status !== "active",
    task: positions.get(run.task_id) ?? 0,
    trial: run.trial ?? 0,
    startedMs: Date.parse(run.started_at),
  }));
  const ended = runs.filter(({ isEnded }) => isEnded);
  if (ended.length < runs.length)
    notice(`Left out ${counted(runs.length - ended.length, "active run")}, with no seal yet.`);
  return ended.sort((a, b) => a.task - b.task || a.trial - b.trial || a.startedMs - b.startedMs).map(({ id }) => id);
}
