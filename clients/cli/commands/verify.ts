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
import { checkDiagnosis, type DiagnosisCheck, unchecked } from "../check-diagnosis.ts";
import { print, rows } from "../output.ts";
import { replayText } from "./replay.ts";

interface Recomputed {
  replay: ReplayResult;
  diagnosis: DiagnosisCheck;
}

const SEAL_FAILED: Recomputed = {
  replay: { matches: null, first_mismatch: null, reason: "The seal failed." },
  diagnosis: unchecked("The seal failed."),
};

export function addVerify(program: Command): void {
  program
    .command("verify")
    .summary("check an exported file, offline")
    .description(
      "Recompute an exported run's seal, replay its actions in a fresh world, and recompute its diagnosis. Exits 1 if any of them differs.",
    )
    .argument("<file>", "a file from export or concierge")
    .action(verify);
}

async function verify(file: string, _options: object, command: Command): Promise<void> {
  const content = await readJsonFile(file);
  if (!isJsonObject(content) || content.schema_version !== VERSIONS.evidence) {
    throw new FileError(`${file} is not an exported run: its schema_version is not ${VERSIONS.evidence}.`);
  }
  const fault = findSealFault(content);
  const { replay, diagnosis } = fault ? SEAL_FAILED : await recompute(content as Evidence, content.review);

  await print(command, { seal: fault ? "failed" : "verified", reason: fault ?? undefined, replay, diagnosis }, () =>
    rows([
      ["Seal", fault ? `failed: ${fault}` : `verified: ${(content as Evidence).trace.length} entries are unchanged`],
      ["Replay", replayText(replay)],
      ["Diagnosis", `${diagnosis.status}: ${diagnosis.reason}`],
    ]),
  );
  if (fault || replay.matches === false || diagnosis.status === "differs") process.exitCode = 1;
}

async function recompute(evidence: Evidence, review: unknown): Promise<Recomputed> {
  const { run, trace } = evidence;
  const scenario = REGISTRY.find(run, await findCopy(run.deterministic_inputs.dataset ?? ""));
  const replay = checkReplay(run, trace, scenario);
  const diagnosis =
    scenario && replay.matches
      ? checkDiagnosis(Object(review).diagnosis, evidence, scenario)
      : unchecked("It can be recomputed only from a replay that matches.");
  return { replay, diagnosis };
}
