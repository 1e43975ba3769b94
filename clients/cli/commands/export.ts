import { existsSync, lstatSync } from "node:fs";
import { type Command, Option } from "commander";
import pMap from "p-map";
import { isScored } from "../../../core/analysis/tally.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { domainOf } from "../../../scenarios/tau/builds.ts";
import type { Client } from "../../../sdk/client.ts";
import { writeJsonFile } from "../../formats/files.ts";
import { upstreamResult } from "../../formats/results/write.ts";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { EXPORTS_AT_ONCE, exportRuns } from "../export-runs.ts";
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
    .addOption(
      new Option("--format <format>", "tau-bench writes a set as one results file").choices(["evidence", "tau-bench"]),
    )
    .action(async (id: string, { out, format }: { out: string; format?: string }, command: Command) => {
      if (format === "tau-bench" && !isTrialSetId(id)) throw new UsageError("--format tau-bench needs a trial set.");
      const write = format === "tau-bench" ? exportResults : isTrialSetId(id) ? exportSet : exportRun;
      const files = await write((await connect()).client, id, out);
      await print(
        command,
        { files },
        () =>
          `Wrote ${files.length === 1 ? files[0] : `${counted(files.length, "file")} to ${out}`}, with every seal verified.`,
      );
    });
}

async function exportResults(client: Client, id: string, out: string): Promise<string[]> {
  const { trial_set, report } = await client.getTrialSet(id);
  if (!trial_set.dataset) throw new UsageError(`τ-bench's format has no place for ${trial_set.scenario_id}.`);
  if (domainOf(trial_set.scenario)?.edition.name !== "tau-bench") {
    throw new UsageError(
      "τ-bench's format has no place for a τ²-bench set. Leave out --format to export its evidence.",
    );
  }
  if (!report.complete)
    notice(`Left out ${counted(report.missing.length, "trial")} with no score, which τ-bench would count as failures.`);
  const scored = report.tasks.flatMap(({ trials }) => trials.filter(isScored).flatMap(({ run_id }) => run_id ?? []));
  await writeJsonFile(
    out,
    await pMap(scored, async (runId) => upstreamResult(await client.export(runId)), { concurrency: EXPORTS_AT_ONCE }),
  );
  return [out];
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
