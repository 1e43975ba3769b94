import { basename } from "node:path";
import { diagnose, ENGINE_VERSION } from "../../core/diagnosis/diagnose.ts";
import { pick, seededRandom } from "../../core/episode/random.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { playerOf } from "../../scenarios/tau/baselines/index.ts";
import { DOMAINS } from "../../scenarios/tau/builds.ts";
import { SCRIPT_REVISION } from "../../scenarios/tau/script/customer.ts";
import { playAlone } from "../support/agents.ts";
import { playOut } from "../support/local-run.ts";
import { recordRun } from "../support/play.ts";
import { playRecordedFile, recordedFiles } from "../support/recorded-runs.ts";
import { HAS_REFERENCE } from "../support/reference.ts";
import { sampleOf } from "../support/scenarios.ts";
import { serviceRun } from "../support/service.ts";

const ENGINE = `engine ${ENGINE_VERSION}`;

export const SCRIPTED_DIAGNOSES = [
  group("flaky in missing_apprentice", ENGINE, () => inTavern("flaky", 30)),
  group("random in missing_apprentice", ENGINE, () => inTavern("random", 5)),
  ...DOMAINS.map((domain) =>
    group(`flaky in ${domain.id}`, `${ENGINE}, ${domain.customer?.revision ?? SCRIPT_REVISION}`, () =>
      onSample(domain),
    ),
  ),
];

export const RECORDED_DIAGNOSES = (HAS_REFERENCE ? recordedFiles() : []).map((file) =>
  group(basename(file), ENGINE, () => fromFile(file)),
);

function group(name, version, diagnoseAll) {
  const observe = async () => (await diagnoseAll()).map(({ engine_version: _version, ...diagnosis }) => diagnosis);
  return { name: `the diagnoses of ${name}`, version, observe };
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
