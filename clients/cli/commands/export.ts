import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { connect } from "../connect.ts";
import { writeJsonFile } from "../files.ts";
import { print } from "../output.ts";

export function addExport(program: Command): void {
  program
    .command("export")
    .summary("save a run's sealed evidence")
    .description(
      "Check an ended run's seal, and write its evidence, diagnosis and notes to a file that only you can read.",
    )
    .argument("<run>", "the run's id")
    .requiredOption("--out <path>", "a file, or a folder to put <run>.json in")
    .action(async (runId: string, { out }: { out: string }, command: Command) => {
      const { client } = await connect();
      const evidence = await client.export(runId);
      const file = isFolder(out) ? join(out, `${runId}.json`) : out;
      await writeJsonFile(file, evidence);
      await print(command, { files: [file] }, () => `Wrote ${file}: ${evidence.trace.length} entries, seal verified.`);
    });
}

function isFolder(path: string): boolean {
  return path.endsWith("/") || (existsSync(path) && lstatSync(path).isDirectory());
}
