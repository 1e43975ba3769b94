import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build as bundle } from "esbuild";
import { afterAll, afterEach, expect, it } from "vitest";
import { ensureKey } from "../../clients/cli/local/control.ts";
import { startRuntime } from "../../clients/cli/local/runtime.ts";
import { Client } from "../../sdk/index.ts";
import { playMoves, ROOT, sandbox } from "../support/command.ts";
import { says } from "../support/service.ts";

const box = sandbox();
let running;
afterEach(() => running?.stop());
afterAll(() => box.dispose());

const EXAMPLE = /^\/\/ scenarios\/guess\/index\.ts\n.*?(?=^```)/ms.exec(
  readFileSync(join(ROOT, "docs/extending.md"), "utf8"),
)[0];

/** Builds the Worker from a checkout with these edits, a function of the source for each file, and runs it on the same storage as the last. */
async function deploy(edits) {
  await running?.stop();
  const dist = join(box.folder, "dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true });
  const edited = {
    name: "edited",
    setup(build) {
      build.onResolve({ filter: /guess\/index\.ts$/ }, () => ({ path: "guess", namespace: "example" }));
      build.onLoad({ filter: /./, namespace: "example" }, () => ({
        contents: EXAMPLE,
        loader: "ts",
        resolveDir: join(ROOT, "scenarios/tau"),
      }));
      for (const [file, edit] of Object.entries(edits)) {
        build.onLoad({ filter: new RegExp(`${file}$`) }, ({ path }) => ({
          contents: edit(readFileSync(path, "utf8")),
          loader: "ts",
        }));
      }
    },
  };
  await bundle({
    entryPoints: [join(ROOT, "worker/local/index.ts")],
    outfile: join(dist, "lab/worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", "node:*"],
    plugins: [edited],
  });
  const runtime = await startRuntime({
    dist,
    storage: join(box.folder, "storage"),
    port: 0,
    variables: { CONTROL_SECRET: "test" },
  });
  running = {
    async stop() {
      running = undefined;
      await runtime.stop();
    },
  };
  return new Client({
    host: runtime.host,
    apiKey: await ensureKey({ host: runtime.host, controlSecret: "test" }, box.folder),
  });
}

const registering = (...builds) => ({
  "scenarios/registry.ts": (source) =>
    `import { buildOf } from "../core/episode/build.ts";
    import { guessing } from "./guess/index.ts";
    ${source.replace("...TAU_BUILDS,", `...TAU_BUILDS, ${builds.join(", ")},`)}`,
});
const guess = (number) => ({ action: "call_tool", name: "guess", arguments: { number } });

it("plays a third scenario, and keeps its first build beside a second", async () => {
  const [first, second] = ['buildOf(guessing("guess/1", 42))', 'buildOf(guessing("guess/2", 58))'];
  let client = await deploy(registering(first));
  const start = { scenario_id: "guess" };
  const [won, lost] = [
    await playMoves(client, [guess(50), guess(42)], start),
    await playMoves(client, [guess(1)], start),
  ];
  await client.abort(lost);
  const leftOpen = await playMoves(client, [guess(50)], start);
  const set = await client.createTrialSet({ ...start, label: "first build", trials: 1 });
  expect(await client.diagnosis(won)).toMatchObject({ verdict: "passed", summary: "The agent won in 2 actions." });
  expect((await client.diff(won, lost)).rows[0].same).toBe(false);

  client = await deploy(registering(first, second));
  const wins = async (request, number) =>
    (await client.act((await client.startRun(request)).run.id, guess(number))).outcome.passed;
  expect((await client.listScenarios()).filter(({ id }) => id === "guess")).toMatchObject([{ revision: "guess/2" }]);
  expect(await wins(start, 58)).toBe(true);
  expect(await wins(start, 42)).toBe(null);

  expect(await client.replay(won)).toMatchObject({ matches: true });
  expect((await client.act(leftOpen, guess(42))).outcome.passed).toBe(true);
  expect(await wins({ fork_of: { run_id: won, action_sequence: 2 } }, 42)).toBe(true);
  expect(await wins({ trial_set_id: set.id, task_id: "0", trial: 0 }, 42)).toBe(true);
  expect((await client.getTrialSet(set.id)).report).toMatchObject({ complete: true, passed: 1 });
});

it("still opens a run after its sample task is edited, and records each run's scripted customer", async () => {
  let client = await deploy({});
  const play = async () => {
    const id = await playMoves(client, [says("What is your email?")], { scenario_id: "retail" });
    return (await client.abort(id)).run;
  };
  const before = await play();

  client = await deploy({
    "retail/sample/tasks.ts": (source) => source.replace("by mistake", "in error"),
    "script/customer.ts": (source) => source.replace(/"task-script\/\d+"/, '"task-script/next"'),
  });
  const after = await play();
  expect(after.deterministic_inputs.dataset).not.toBe(before.deterministic_inputs.dataset);
  expect(await client.replay(before.id)).toMatchObject({ matches: true });
  expect((await client.diagnosis(before.id)).verdict).toBe("failed");
  expect(before.environment.user_script).toMatch(/^task-script\/\d+$/);
  expect(after.environment.user_script).toBe("task-script/next");
});
