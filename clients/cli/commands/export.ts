import { existsSync, lstatSync } from "node:fs";
import type { Command } from "commander";
import { counted } from "../../../protocol/wording.ts";
import type { Client } from "../../../sdk/client.ts";
import { connect } from "../connect.ts";
import { exportRuns } from "../export-runs.ts";
import { writeJsonFile } from "../files.ts";
import { notice, print } from "../output.ts";
import { isTrialSetId } from "../parse-flags.ts";

export function addExport(program: Command): void {
  program
    .command("export")
    .summary("save sealed evidence")
    .description(
      "Check each ended run's seal, and write its evidence, diagnosis and notes to a file that only you can read.",
    )
    .argument("<run|set>", "the id of a run or of a trial set")
    .requiredOption("--out <path>", "a folder to put <run>.json in, or for one run, a file")
    .action(async (id: string, { out }: { out: string }, command: Command) => {
      const { client } = await connect();
      const files = await (isTrialSetId(id) ? exportSet(client, id, out) : exportRun(client, id, out));
      await print(
        command,
        { files },
        () =>
          `Wrote ${files.length === 1 ? files[0] : `${counted(files.length, "file")} to ${out}`}, with every seal verified.`,
      );
    });
}

async function exportRun(client: Client, id: string, out: string): Promise<string[]> {
  if (out.endsWith("/") || (existsSync(out) && lstatSync(out).isDirectory())) return exportRuns(client, [id], out);
  await writeJsonFile(out, await client.export(id));
  return [out];
}

async function exportSet(client: Client, id: string, out: string): Promise<string[]> {
  const { trial_set } = await client.getTrialSet(id);
  const runs = await Array.fromAsync(client.runs({ trial_set_id: trial_set.id }));
  const ended = runs.filter(({ status }) => status !== "active");
  if (ended.length < runs.length)
    notice(`Left out ${counted(runs.length - ended.length, "active run")}, with no seal yet.`);
  return exportRuns(
    client,
    ended.map((run) => run.id),
    out,
  );
}
