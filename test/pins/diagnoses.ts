import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { pick, seededRandom } from "../../core/episode/random.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { playerOf } from "../../scenarios/tau/baselines/index.ts";
import { DOMAINS } from "../../scenarios/tau/builds.ts";
import { playAlone } from "../support/agents.ts";
import { recordRun } from "../support/play.ts";
import { playRecordedFile, recordedFiles } from "../support/recorded-runs.ts";
import { HAS_REFERENCE } from "../support/reference.ts";
import { sampleOf } from "../support/scenarios.ts";
import { playOut, serviceRun } from "../support/service.ts";

export const PINS_FILE = join(import.meta.dirname, "diagnoses.json");

export const readPins = () => JSON.parse(readFileSync(PINS_FILE, "utf8"));

/** Groups of reference runs by name, each with a function that diagnoses them. */
export const SCRIPTED = {
  "flaky in missing_apprentice": () => inTavern("flaky", 30),
  "random in missing_apprentice": () => inTavern("random", 5),
  ...Object.fromEntries(DOMAINS.map((domain) => [`flaky in ${domain.id}`, () => onSample(domain)])),
};
export const RECORDED = Object.fromEntries(
  (HAS_REFERENCE ? recordedFiles() : []).map((file) => [basename(file), () => fromFile(file)]),
);

/** One hash of all of a group's diagnoses, to the byte, apart from the engine's version. */
export async function digestOfGroup(diagnoseAll) {
  const diagnoses = await diagnoseAll();
  return sha256Hex(JSON.stringify(diagnoses.map(({ engine_version: _version, ...diagnosis }) => diagnosis)));
}

function inTavern(agent, trials) {
  return Array.from({ length: trials }, (_, trial) => {
    const { run, trace } = recordRun(playAlone(agent, trial).requests);
    return diagnose(run, trace, missingApprentice);
  });
}

function onSample(domain) {
  const { tables, splits } = sampleOf(domain);
  const random = seededRandom(domain.id);
  return [...[...splits.values()][0].values()].flatMap((task, position) =>
    [0, 1].map((trial) => {
      const player = playerOf({ domain, tables, task }, (right, slips) => pick(random, slips()) ?? right);
      return playOut(serviceRun(domain.id, position, { kind: "scripted", trial }), player);
    }),
  );
}

async function fromFile(file) {
  return (await playRecordedFile(file)).map(({ run, trace, scenario }) => diagnose(run, trace, scenario));
}
