// The baseline for an import, as a whole command: it reads the file, and plays every action over HTTP.
import pMap from "p-map";
import { readPaths } from "../../clients/formats/results/read.ts";
import { conversationOf } from "../../clients/formats/results/results.ts";
import { numberTrials } from "../../clients/formats/results/trials.ts";
import { Client } from "../../sdk/index.ts";

const client = Client.fromEnv(process.env);
const { runs } = numberTrials((await readPaths([process.argv[2]], {}))[0], () => {});
const plan = { label: "played", scenario_id: "airline", dataset: "tau-bench", origin: "import", trials: 4 };
const set = await client.createTrialSet({ ...plan, user: { kind: "recorded" } });
async function play(recorded) {
  const { run } = await client.startRun({ trial_set_id: set.id, task_id: recorded.task_id, trial: recorded.trial });
  const { actions, ending } = conversationOf(recorded);
  for (const { request_json } of actions)
    if ((await client.act(run.id, JSON.parse(request_json))).outcome.status !== "active") return;
  await client.abort(run.id, ending);
}
await pMap(runs, play, { concurrency: 8 });
if (!(await client.getTrialSet(set.id)).report.complete) throw new Error("The set is not complete.");
