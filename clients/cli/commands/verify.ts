import type { Command } from "commander";
import { checkReplay } from "../../../core/episode/replay.ts";
import type { ReplayResult } from "../../../core/protocol/diagnosis.ts";
import type { Evidence } from "../../../core/protocol/evidence.ts";
import { isJsonObject } from "../../../core/protocol/json.ts";
import { findSealFault } from "../../../core/protocol/seal.ts";
import { VERSIONS } from "../../../core/protocol/versions.ts";
import { REGISTRY } from "../../../scenarios/registry.ts";
import { FileError } from "../../formats/file-error.ts";
import { readJsonFile } from "../../formats/files.ts";
import { findCopy } from "../../runner/dataset-copies.ts";
import { print, rows } from "../output.ts";
import { replayText } from "./replay.ts";

export function addVerify(program: Command): void {
  program
    .command("verify")
    .summary("check an exported file, offline")
    .description("Recompute an exported run's seal, then replay its actions in a fresh world. Exits 1 if either fails.")
    .argument("<file>", "a file from export or concierge")
    .action(verify);
}

async function verify(file: string, _options: object, command: Command): Promise<void> {
  const content = await readJsonFile(file);
  if (!isJsonObject(content) || content.schema_version !== VERSIONS.evidence) {
    throw new FileError(`${file} is not an exported run: its schema_version is not ${VERSIONS.evidence}.`);
  }
  const fault = findSealFault(content);
  const { run, trace } = content as Evidence;
  const replay = fault
    ? { matches: null, first_mismatch: null, reason: "The seal failed." }
    : await replayOffline(run, trace);

  await print(command, { seal: fault ? "failed" : "verified", reason: fault ?? undefined, replay }, () =>
    rows([
      ["Seal", fault ? `failed: ${fault}` : `verified: ${trace.length} entries are unchanged`],
      ["Replay", replayText(replay)],
    ]),
  );
  if (fault || replay.matches === false) process.exitCode = 1;
}

async function replayOffline(run: Evidence["run"], trace: Evidence["trace"]): Promise<ReplayResult> {
  return checkReplay(run, trace, REGISTRY.find(run, await findCopy(run.deterministic_inputs.dataset ?? "")));
}
