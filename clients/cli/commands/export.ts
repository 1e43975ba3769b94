import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { counted } from "../../../core/protocol/wording.ts";
import { EDITIONS } from "../../../scenarios/tau/wire.ts";
import type { Client } from "../../../sdk/client.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { trajectoryOf } from "../../formats/exports/atif.ts";
import { makeFolder, writeJsonFile, writePrivateFile } from "../../formats/files.ts";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { exportResults } from "../export/results-file.ts";
import { csvLines, jsonLines } from "../export/tables.ts";
import { endedRunIds, exportRuns, verifiedRuns } from "../export-runs.ts";
import { notice, print } from "../output.ts";
import { isTrialSetId } from "../parse-flags.ts";

const FORMATS = ["evidence", "jsonl", "csv", "atif", "otlp", ...EDITIONS] as const;

interface Flags {
  out?: string;
  format?: (typeof FORMATS)[number];
  endpoint?: string;
  withContent?: boolean;
}

const HELP = `
Formats:
  evidence               The sealed trace, with its diagnosis and notes. A folder, or a file for one run.
  jsonl, csv             A file with a flat record for each run.
  atif                   A folder with a Harbor trajectory for each run.
  otlp                   An OpenTelemetry trace for each run, in a file or sent to an endpoint.
                         It follows the OTEL_EXPORTER_OTLP_* variables.
  tau-bench, tau2-bench  A set as one results file of that edition.`;

export function addExport(program: Command): void {
  program
    .command("export")
    .summary("save sealed evidence, or take results to other tools")
    .description("Check each ended run's seal, and write the runs to files that only you can read.")
    .argument("<run|set>", "the id of a run or of a trial set")
    .option("--out <path>", "the file or folder to write")
    .addOption(new Option("--format <format>", "evidence by default").choices(FORMATS))
    .addOption(new Option("--endpoint <url>", "with otlp: an OTLP/HTTP receiver to send to").conflicts("out"))
    .option("--with-content", "with otlp: include the messages, reasoning, arguments and results")
    .addHelpText("after", HELP)
    .action(async (id: string, flags: Flags, command: Command) => {
      const { out, format, endpoint, withContent } = flags;
      if (format !== "otlp" && (endpoint !== undefined || withContent))
        throw new UsageError(`${withContent ? "--with-content" : "--endpoint"} needs --format otlp.`);
      if (format === "otlp" && out === undefined) return sendTraces(id, flags, command);
      if (!out) throw new UsageError("Name the file or folder to write with --out.");
      const files = await writeFiles(id, out, flags);
      const meant = format === undefined && /\.(jsonl|csv)$/i.exec(out)?.[1]?.toLowerCase();
      if (meant) notice(`${out} holds evidence in JSON, which is the default. For a table, add --format ${meant}.`);
      await print(
        command,
        { files },
        () =>
          `Wrote ${files.length === 1 ? files[0] : `${counted(files.length, "file")} to the folder ${out}`}, with every seal verified.`,
      );
    });
}

async function writeFiles(id: string, out: string, { format = "evidence", withContent }: Flags): Promise<string[]> {
  const edition = EDITIONS.find((name) => name === format);
  if (edition && !isTrialSetId(id)) throw new UsageError(`--format ${edition} needs a trial set.`);
  const { client } = await connect();
  if (edition) return exportResults(client, id, out, edition);
  if (format === "evidence") return exportEvidence(client, id, out);

  const runs = await runsOf(client, id);
  if (format === "atif") return writeTrajectories(runs, out);
  if (format === "otlp")
    await writePrivateFile(out, (await import("../export/traces.ts")).otlpLines(runs, withContent));
  else await writePrivateFile(out, format === "csv" ? csvLines(runs) : jsonLines(runs));
  return [out];
}

async function exportEvidence(client: Client, id: string, out: string): Promise<string[]> {
  if (isTrialSetId(id)) return exportRuns(client, await endedRunIds(client, id), out);
  if (out.endsWith("/") || (existsSync(out) && lstatSync(out).isDirectory())) return exportRuns(client, [id], out);
  await writeJsonFile(out, await client.export(id));
  return [out];
}

async function writeTrajectories(runs: AsyncIterable<EvidenceExport>, folder: string): Promise<string[]> {
  await makeFolder(folder);
  const files = [];
  for await (const evidence of runs) {
    // The name is not that of the run's evidence, so that neither replaces the other in one folder.
    const file = join(folder, `${evidence.run.id}.trajectory.json`);
    await writeJsonFile(file, trajectoryOf(evidence));
    files.push(file);
  }
  return files;
}

async function sendTraces(id: string, { endpoint, withContent }: Flags, command: Command): Promise<void> {
  const { openEndpoint, tracesOf } = await import("../export/traces.ts");
  const send = await openEndpoint(endpoint);
  const { client } = await connect();
  const delivery = await send(tracesOf(await runsOf(client, id), withContent));
  const { runs, spans, rejected_spans, warnings } = delivery;
  for (const warning of warnings) notice(`The endpoint said: ${warning}`);
  await print(command, { files: [], ...delivery }, () => {
    const sent = `Sent ${counted(runs, "run")} as ${counted(spans, "span")} to ${delivery.endpoint}, with every seal verified.`;
    return rejected_spans > 0 ? `${sent} It rejected ${counted(rejected_spans, "span")}.` : sent;
  });
  if (rejected_spans > 0) process.exitCode = 1;
}

async function runsOf(client: Client, id: string): Promise<AsyncIterable<EvidenceExport>> {
  const runIds = isTrialSetId(id) ? await endedRunIds(client, id) : [id];
  if (runIds.length === 0) throw new UsageError("The set has no ended run to export.");
  return verifiedRuns(client, runIds);
}
