import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { readCheckout } from "../../clients/formats/datasets/checkout.ts";
import { readPaths } from "../../clients/formats/results/read.ts";
import { conversationOf } from "../../clients/formats/results/results.ts";
import { numberTrials } from "../../clients/formats/results/trials.ts";
import { aborted } from "../../core/protocol/outcome.ts";
import { recordOn } from "./play.ts";
import {
  assembleTau2Checkout,
  CHECKOUT,
  CHECKOUT_OPTIONS,
  RECORDED_RUNS,
  REFERENCE,
  TAU2_RESULTS,
} from "./reference.ts";
import { scenarioOn } from "./scenarios.ts";

const jsonIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(folder, name));

/** Every results file of real agents that the reference data has. */
export function recordedFiles() {
  return [RECORDED_RUNS, ...jsonIn(TAU2_RESULTS), ...jsonIn(join(REFERENCE, "failures"))];
}

let upstream;

async function readUpstream() {
  const folder = mkdtempSync(join(tmpdir(), "tavernbench-"));
  try {
    const read = (root) => readCheckout(root, CHECKOUT_OPTIONS);
    return [...(await read(CHECKOUT)), ...(await read(assembleTau2Checkout(folder)))];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A file's runs, played and sealed as an import would, with no lab. The file's name must hold its domain's. */
export async function playRecordedFile(file) {
  upstream ??= readUpstream();
  const results = numberTrials((await readPaths([file], {}))[0], () => {});
  const { edition, runs, max_actions } = results;
  const tasks = results.tasks(new Set(runs.map(({ task_id }) => task_id)));
  const base = (await upstream).find((data) => data.edition === edition && basename(file).includes(data.scenario_id));
  const known = new Map([...(base.splits.base ?? base.splits.test), ...tasks].map((task) => [task.id, task]));
  const scenario = scenarioOn({ id: "ds_recorded", content: { ...base, splits: { recorded: [...known.values()] } } });
  const ourIds = scenario.tasks.ids("recorded");

  return runs.map((recorded) => {
    const task_id = ourIds[[...known.keys()].indexOf(recorded.task_id)];
    const inputs = { task_id, max_actions, dataset: "ds_recorded", split: "recorded", user: { kind: "recorded" } };
    const { actions, ending } = conversationOf(recorded);
    const requests = actions.map(({ request_json }) => JSON.parse(request_json));
    const { run, trace } = recordOn(scenario, inputs, requests, aborted(ending.reason, ending.detail));
    return { recorded, scenario, run, trace };
  });
}
