import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { identify } from "../../core/episode/dataset.ts";
import { playMoves, sandbox } from "../support/command.ts";
import { movesOf } from "../support/play.ts";
import { currentScenarios, scenarioOn } from "../support/scenarios.ts";
import { fillLab } from "./contents.ts";
import { probesOf } from "./probes.ts";

// Keeps what today's code stores and promises, in a new folder that releases.test.ts then holds all later code to.
const [name] = process.argv.slice(2);
if (!/^[\w.-]+$/.test(name ?? "")) throw new Error("Name the release: npm run record-release -- 0.2.0");
const folder = join(import.meta.dirname, name);
mkdirSync(folder);
const keep = (file, value) => writeFileSync(join(folder, `${file}.json.gz`), gzipSync(JSON.stringify(value)));

/** Plainly no secret. The stored lab has its hash. */
const API_KEY = `tb_${"0".repeat(32)}`;

const box = sandbox();
try {
  mkdirSync(box.home);
  writeFileSync(join(box.home, "api-key"), API_KEY);
  const lab = await box.serve();
  const { client, host, sign_in_url, child, exited } = lab;

  const datasets = await fillLab(lab, box);
  const sets = (await client.listTrialSets()).trial_sets.map(({ id }) => id);
  const exports = await Array.fromAsync(client.runs(), ({ id }) => client.export(id));

  const Cookie = (await fetch(sign_in_url, { redirect: "manual" })).headers.get("Set-Cookie").split(";")[0];
  const { csrf_token } = await (await fetch(`${host}/api/v1/session`, { headers: { Cookie } })).json();
  await fetch(`${host}/api/v1/study/participants`, {
    method: "POST",
    headers: { Cookie, "X-CSRF-Token": csrf_token },
    body: '{"code": "P1"}',
  });

  keep("openapi", await (await fetch(`${host}/api/v1/openapi.json`)).json());
  const onData = datasets.map((content) => scenarioOn({ id: identify(content).id, content }));
  keep("probes", [...currentScenarios(), ...onData].flatMap(probesOf));
  keep("exports", exports);
  keep("lab", {
    recorded_at: new Date().toISOString(),
    api_key: API_KEY,
    datasets,
    scores: Object.fromEntries(
      await Promise.all(sets.map(async (id) => [id, (await client.getTrialSet(id)).report.pass_hat_k[0].value])),
    ),
    left_active: await playMoves(client, movesOf().slice(0, 5)),
  });
  child.kill();
  await exited;
  execFileSync("tar", [
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "-czf",
    join(folder, "storage.tar.gz"),
    "-C",
    box.home,
    "storage",
  ]);
} finally {
  await box.dispose();
}
