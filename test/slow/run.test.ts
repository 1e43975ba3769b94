import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { sandbox } from "../support/command.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const words = (line) => line.split(" ");
const run = (line) => box.run(words(line), { env: lab.env });
async function json(line) {
  const { code, stdout, stderr } = await run(`${line} --json`);
  return { code, ...JSON.parse(stdout || stderr) };
}
const verdicts = ({ report }) => report.tasks[0].trials.map(({ verdict, cause }) => cause ?? verdict);
const runsOf = (id) => Array.fromAsync(lab.client.runs({ trial_set_id: id }));

describe("a flaky set", () => {
  const FLAKY = "run --scenario missing_apprentice --agent flaky --trials 6 --seed 1 --slip-rate 50%";
  let flaky;
  let oracle;
  beforeAll(async () => {
    flaky = await json(`${FLAKY} --config-label mine --participant-code P1`);
    oracle = await json("run --agent oracle --trials 6 --task-ids 0");
  });

  it("is repeatable by its seed, and prints progress apart from the report", async () => {
    expect(flaky).toMatchObject({ code: 0, trial_set: { label: "mine" }, report: { complete: true } });
    const { stdout, stderr } = await run(`${FLAKY} --concurrency 1 --json`);
    expect(verdicts(JSON.parse(stdout))).toEqual(verdicts(flaky));
    expect(stderr.match(/^\[\d\/6\] task 0, trial \d: /gm)).toHaveLength(6);
    expect((await runsOf(flaky.trial_set.id))[0]).toMatchObject({
      participant_code: "P1",
      settings: { seed: "1", slip_rate: "0.5" },
    });
  });

  it("has a report with the curve, the causes and links that work", async () => {
    const { stdout } = await run(`report ${flaky.trial_set.id}`);
    expect(stdout).toMatch(/pass\^k.*\n +1 +\d+\.\d% +█[\s\S]*Why it failed[\s\S]*What\s+would\s+have\s+worked/);
    const targets = await Promise.all(
      stdout.match(/http:\S+/g).map(async (url) => (await fetch(url, { redirect: "manual" })).headers.get("Location")),
    );
    expect(targets[0]).toMatch(/^\/runs\/\w+\/actions\/\d+$/);
    expect(targets.at(-1)).toBe(`/trial-sets/${flaky.trial_set.id}`);
    expect(await json(`report ${flaky.trial_set.id}`)).toEqual(flaky);
  });

  it.each([
    ["text", /oracle/],
    ["markdown", /^## /],
    ["csv", /^\w+_id,/],
    ["junit", /^<\?xml/],
    ["json", /^\{"/],
  ])("is reported, tabled and compared as %s", async (format, shape) => {
    const ids = `${flaky.trial_set.id} ${oracle.trial_set.id}`;
    for (const command of [`report ${oracle.trial_set.id}`, `report ${ids}`, `compare ${ids}`]) {
      const { code, stdout } = await run(`${command} --format ${format}`);
      expect(code).toBe(0);
      expect(stdout).toMatch(shape);
      expect(stdout).toContain("conditions");
    }
  });

  it("can be diffed, replayed, forked and exported", async () => {
    const trials = flaky.report.tasks[0].trials;
    const lost = trials.find(({ cause }) => cause === "broke_rule");
    const won = trials.find(({ verdict }) => verdict === "passed");
    expect((await run(`diff ${lost.run_id} ${won.run_id}`)).stdout).toMatch(/>> +17 enter exit_park/);
    expect(await json(`replay ${lost.run_id}`)).toEqual({ code: 0, matches: true, first_mismatch: null });

    const forks = (at) => json(`fork ${lost.run_id} --at ${at} --trials 2 --agent oracle`);
    const fork = (passed) => ({
      origin: "fork",
      trial_set_id: null,
      agent_metadata: { agent_name: "oracle" },
      outcome: { passed },
    });
    expect(await forks(17)).toMatchObject({ runs: [fork(true), fork(true)] });
    expect(await forks(18)).toMatchObject({ runs: [fork(false), fork(false)] });
    expect((await run(`fork ${lost.run_id} --at 17 --slip-rate 0`)).stdout).toContain("by flaky: 1 of 1 forks passed");
    expect((await run(`fork ${lost.run_id} --at 18`)).stderr).toContain("already lost at action 17");
    expect(await json(`fork ${lost.run_id} --at 99`)).toMatchObject({
      status: "error",
      message: expect.stringContaining("from 1 to"),
    });

    const { files } = await json(`export ${flaky.trial_set.id} --out set`);
    expect(files).toHaveLength(6);
    expect(readdirSync(join(box.folder, "set"))).toHaveLength(6);
  });

  it("is gated on its estimate, and on a baseline in a file as people save it", async () => {
    expect(await json(`report ${oracle.trial_set.id} --min-pass 6=1 --baseline ${flaky.trial_set.id}`)).toMatchObject({
      code: 0,
      gate: { passed: true },
    });
    const { code, stdout } = await run(`report ${flaky.trial_set.id} --min-pass 1=0.1 --min-pass 4=0.9`);
    expect({ code, stdout }).toEqual({
      code: 1,
      stdout: expect.stringMatching(/ok: pass\^1.*\n +FAILED: pass\^4 is .*95% interval/),
    });

    writeFileSync(
      join(box.folder, "baseline.json"),
      `\ufeff${JSON.stringify(oracle, null, 2).replaceAll("\n", "\r\n")}`,
    );
    expect(await json("run --agent idle --trials 6 --baseline baseline.json")).toMatchObject({
      gate: { passed: false, reason: "score" },
    });
    expect(await json("run --agent oracle --trials 1 --max-actions 60 --baseline baseline.json")).toMatchObject({
      code: 1,
      gate: { reason: "conditions" },
    });
  });
});

it.each([
  ["--agent flaky --trials 0", 2, "--trials"],
  ["--agent flaky --trials 1001", 2, "1000"],
  ["--agent flaky --task-ids 0,7", 1, "unknown task"],
  ["--agent flaky --scenario chess", 1, "missing_apprentice"],
  ["--agent flaky --dataset retail", 1, "takes no dataset"],
  ["--agent genius", 2, "oracle, idle, random, flaky"],
  ["--trials 2", 2, "--agent"],
  ["--agent oracle --slip-rate 0.5", 2, "flaky alone"],
  ["--agent flaky --min-pass 9=0.5", 2, "9 trials"],
  ["--agent flaky --min-pass 1=80", 2, "0.8 or 80%"],
  ["--agent flaky --export-failed baseline.json", 1, "folder"],
  [`--agent flaky --participant-code ${"x".repeat(201)}`, 2, "200 characters"],
  ["--agent flaky --baseline absent.json", 1, "no such file"],
])("refuses run %s before anything starts", async (flags, exitCode, cause) => {
  const before = await lab.client.listTrialSets();
  const { code, stdout, stderr } = await run(`run ${flags}`);
  expect({ code, stdout, stderr }).toEqual({ code: exitCode, stdout: "", stderr: expect.stringContaining(cause) });
  expect(await lab.client.listTrialSets()).toEqual(before);
});

it("does not let a script fill a model's set, or change a set's timeout", async () => {
  const fields = { label: "mine", scenario_id: "missing_apprentice", trials: 1 };
  const model = await lab.client.createTrialSet({ ...fields, agent_metadata: { model: "my-model" } });
  expect(await json(`run --resume ${model.id} --agent oracle`)).toMatchObject({
    code: 2,
    message: expect.stringContaining("my-model"),
  });

  const { trial_set } = await json("run --agent idle --trials 1 --episode-timeout 30");
  expect(trial_set.settings).toEqual({ episode_timeout_seconds: "30" });
  expect((await json(`run --resume ${trial_set.id}`)).code).toBe(0);
  expect(await json(`run --resume ${trial_set.id} --episode-timeout 60`)).toMatchObject({
    code: 2,
    message: expect.stringContaining("--episode-timeout 30"),
  });
});

it("lets two runners race on one set, and fills no slot twice", async () => {
  const set = await lab.client.createTrialSet({ label: "race", scenario_id: "missing_apprentice", trials: 16 });
  const results = await Promise.all([1, 2].map(() => json(`run --resume ${set.id} --agent oracle --concurrency 4`)));
  expect(results).toMatchObject(
    Array(2).fill({ code: 0, report: { scored: 16, passed: 16, conditions: { played_by: ["oracle"] } } }),
  );
  expect((await runsOf(set.id)).filter(({ outcome }) => outcome.passed !== null)).toHaveLength(16);
});

it.each([
  ["Ctrl-C", ({ child }) => child.kill("SIGINT")],
  ["a crash", ({ child }) => child.kill("SIGKILL")],
  [
    "a lost connection",
    async ({ exited }) => {
      lab.child.kill("SIGKILL");
      const { code, stdout, stderr } = await exited;
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/Could not reach.*--resume set_/) });
      expect(JSON.parse(stdout).gate.reason).toBe("outage");
      expect(readFileSync(join(box.folder, "cut.xml"), "utf8")).toContain('<error type="outage"');
      lab = await box.serve(lab.port);
    },
  ],
])("loses nothing to %s, and resumes only what is missing", { tags: ["long"] }, async (_name, interrupt) => {
  const running = box.start(
    words("run --agent oracle --trials 15 --concurrency 3 --participant-code P2 --min-pass 1=1 --junit cut.xml --json"),
    {
      env: lab.env,
    },
  );
  let log = "";
  while (!log.includes("[4/15]")) log += (await once(running.child.stderr, "data"))[0];
  await interrupt(running);
  expect((await running.exited).code).not.toBe(0);

  const [id] = /set_\w+/.exec(log);
  const gated = await json(`report ${id} --min-pass 1=0.5`);
  expect(gated.code).toBe(1);
  expect(gated.gate.reason).toBe("outage");
  expect(gated.report.passed).toEqual(gated.report.scored);
  const kept = gated.report.tasks[0].trials.filter(({ verdict }) => verdict === "passed");
  const evidence = () => Promise.all(kept.map(({ run_id }) => lab.client.export(run_id)));
  const before = await evidence();

  expect(await json(`run --resume ${id} --agent idle`)).toMatchObject({
    code: 2,
    message: expect.stringContaining("--agent oracle"),
  });
  const { code, report } = await json(`run --resume ${id}`);
  const runs = await runsOf(id);
  expect(code).toBe(0);
  expect(report.passed).toBe(15);
  expect(runs).toHaveLength(15 + report.replaced);
  expect(
    runs.filter(
      ({ outcome, participant_code }) =>
        participant_code !== "P2" || !(outcome.passed || outcome.reason === "infrastructure"),
    ),
  ).toEqual([]);
  expect(kept.length).toBeGreaterThanOrEqual(4);
  expect(await evidence()).toEqual(before);
});

it("waits at the quota of active runs, and goes on by itself", async () => {
  const box = sandbox();
  onTestFinished(() => box.dispose());
  const { env } = await box.serve(0, { env: { MAX_ACTIVE_RUNS: "2" } });
  const { code, stdout, stderr } = await box.run(["run", "--agent", "oracle", "--trials", "4", "--json"], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining("has its 2 active runs") });
  expect(JSON.parse(stdout).report.passed).toBe(4);
});

it("says when doing nothing passes a fork too", async () => {
  const { report } = await json("run --scenario retail --agent oracle --trials 1 --task-ids 0");
  const [{ run_id }] = report.tasks[0].trials;
  const { history } = await lab.client.getRun(run_id);
  const last = history.findLast(({ actor }) => actor === "agent").action_sequence;
  expect((await run(`fork ${run_id} --at ${last} --trials 2`)).stdout).toMatch(
    /2 of 2 forks passed\.\s+Doing\s+nothing/,
  );
  expect(await json(`fork ${run_id} --at 2`)).toMatchObject({ idle: "fails" });
});
