import { existsSync, lstatSync } from "node:fs";
import { type Command, Option } from "commander";
import pMap from "p-map";
import { isScored } from "../../../core/analysis/tally.ts";
import { hasToolFaults } from "../../../core/protocol/stress.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { domainOf } from "../../../scenarios/tau/builds.ts";
import { EDITIONS, type EditionName } from "../../../scenarios/tau/wire.ts";
import type { Client } from "../../../sdk/client.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { writeJsonFile, writePrivateFile } from "../../formats/files.ts";
import { firstEditionResult } from "../../formats/results/write-first-edition.ts";
import { secondEditionResults, simulationEntry } from "../../formats/results/write-second-edition.ts";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { EXPORTS_AT_ONCE, exportRuns } from "../export-runs.ts";
import { notice, print } from "../output.ts";
import { isTrialSetId } from "../parse-flags.ts";

const TITLES: Record<EditionName, string> = { "tau-bench": "τ-bench", "tau2-bench": "τ²-bench" };

export function addExport(program: Command): void {
  program
    .command("export")
    .summary("save sealed evidence")
    .description(
      "Check each ended run's seal, and write its evidence, diagnosis and notes to a file that only you can read.",
    )
    .argument("<run|set>", "the id of a run or of a trial set")
    .requiredOption("--out <path>", "a folder to put <run>.json in, or a file for one run or a results file")
    .addOption(
      new Option(
        "--format <format>",
        "tau-bench and tau2-bench write a set as one results file of that edition",
      ).choices(["evidence", ...EDITIONS]),
    )
    .action(async (id: string, { out, format }: { out: string; format?: string }, command: Command) => {
      const edition = EDITIONS.find((name) => name === format);
      if (edition && !isTrialSetId(id)) throw new UsageError(`--format ${edition} needs a trial set.`);
      const { client } = await connect();
      const writeEvidence = isTrialSetId(id) ? exportSet : exportRun;
      const files = await (edition ? exportResults(client, id, out, edition) : writeEvidence(client, id, out));
      await print(
        command,
        { files },
        () =>
          `Wrote ${files.length === 1 ? files[0] : `${counted(files.length, "file")} to ${out}`}, with every seal verified.`,
      );
    });
}

async function exportResults(client: Client, id: string, out: string, edition: EditionName): Promise<string[]> {
  const { trial_set, report } = await client.getTrialSet(id);
  const own = domainOf(trial_set.scenario)?.edition.name;
  if (own !== edition) {
    const [what, advice] = own
      ? [`a ${TITLES[own]} set`, `Use --format ${own}`]
      : [trial_set.scenario_id, "Leave out --format to export its evidence"];
    throw new UsageError(`${TITLES[edition]}'s format has no place for ${what}. ${advice}.`);
  }
  if (hasToolFaults(trial_set.stress)) {
    throw new UsageError(
      `${TITLES[edition]}'s format cannot mark an injected fault, so its grader would replay a failed call as if it had run. Leave out --format to export the evidence.`,
    );
  }
  if (!report.complete) {
    const why = edition === "tau-bench" ? ", which τ-bench would count as failures" : "";
    notice(`Left out ${counted(report.missing.length, "trial")} with no score${why}.`);
  }
  const scored = report.tasks.flatMap(({ trials }) => trials.filter(isScored).flatMap(({ run_id }) => run_id ?? []));
  const convertEach = <Entry>(convert: (evidence: EvidenceExport) => Entry) =>
    pMap(scored, async (runId) => convert(await client.export(runId)), { concurrency: EXPORTS_AT_ONCE });
  if (edition === "tau-bench") await writeJsonFile(out, await convertEach(firstEditionResult));
  else if (scored.length === 0) throw new UsageError("The set has no scored run to write.");
  else await writePrivateFile(out, secondEditionResults(trial_set, await convertEach(simulationEntry)));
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
