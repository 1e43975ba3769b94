import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { chatMessages, playAgent, RunEnded, runTools } from "../../sdk/index.ts";
import { playAlone } from "../support/agents.ts";
import { isAlive, playMoves, ROOT, sandbox } from "../support/command.ts";

const box = sandbox();
let lab;
let env;
beforeAll(async () => {
  lab = await box.serve();
  env = { ...lab.env, PYTHONPATH: join(ROOT, "clients/python"), MISTRAL_API_KEY: "unshapedmodelkey" };
});
afterAll(() => box.dispose());

const WIN = JSON.stringify(playAlone("oracle", 0).requests);
const at = (name) => join(box.folder, name);

function module(name, source) {
  writeFileSync(at(name), source);
  return ["--agent", `./${name}`];
}

function python(name, ...lines) {
  const start = [
    "import os, sys, time",
    "from tavernbench import *",
    "client = Client.from_env()",
    "run = client.attach()",
  ];
  writeFileSync(at(name), [...start, "trial = run.raw['run']['trial']", ...lines].join("\n"));
  return ["--agent-command", `python3 '${at(name)}'`];
}

async function run(agent, flags = "--trials 1", command = ["run"], variables = env) {
  const { code, stdout, stderr } = await box.run([...command, ...agent, ...flags.split(" "), "--json"], {
    env: variables,
  });
  const reply = JSON.parse(stdout || "{}");
  const ids = reply.report?.tasks[0].trials.flatMap(({ run_id }) => run_id ?? []) ?? [];
  const outcomes = await Promise.all(ids.map(async (id) => (await lab.client.getRun(id)).run.outcome));
  return { code, stderr, ...reply, ids, outcomes, reasons: outcomes.map(({ reason }) => reason) };
}

it("loads a TypeScript module afresh for each run, keeps its prints out of the report, and gives it no key", async () => {
  writeFileSync(at("plan.ts"), `export enum Pace { Step = 1 }\nexport const plan = ${WIN};`);
  const agent = module(
    "agent.ts",
    `\ufeffimport { Pace, plan } from "./plan";\r
    let taken: number | undefined;
    export default { async act({ history }: { history: unknown[] }) {
      console.log("thinking", process.env.TAVERNBENCH_API_KEY);
      taken = (taken ?? history.length) + Pace.Step;
      return plan[taken - 1];
    } };`,
  );
  const { code, report, ids, stderr } = await run(agent, "--trials 4 --show-output");
  expect(code).toBe(0);
  expect(report.passed).toBe(4);
  expect(report.conditions.agent_metadata.agent_name).toBe("agent.ts");
  expect(stderr).toContain(`${ids[0]} | thinking undefined`);
  expect((await run(agent, "--at 40", ["fork", ids[0]])).runs).toMatchObject([{ outcome: { passed: true } }]);
});

it("scores a module's crash or hang in that run alone", async () => {
  const agent = module(
    "moods.mjs",
    `const moods = [
      () => null,
      () => { throw new RangeError("too far") },
      () => { for (;;); },
      () => process.exit(0),
      () => new Promise(() => Promise.reject(new Error("forgotten"))),
      () => {},
      () => process.exit(75),
    ];
    export default { act: ({ run }) => moods[run.trial]() };`,
  );
  const { reasons, outcomes, ids } = await run(agent, "--trials 7 --episode-timeout 6 --concurrency 3");
  expect(reasons).toEqual(["aborted", ...Array(5).fill("agent_failed"), "infrastructure"]);
  expect(outcomes.slice(1, 6).map(({ detail }) => detail)).toEqual(
    [/moods.mjs:3/, /ran out of time/, /code 0/, /forgotten/, /returned undefined/].map((what) =>
      expect.stringMatching(what),
    ),
  );
  expect((await lab.client.diagnosis(ids[1])).summary).toContain("RangeError: too far");
});

it("starts a program for each run, with a token that reaches only that run", async () => {
  const other = await playMoves(lab.client, []);
  const agent = python(
    "winner.py",
    `for attempt in [lambda: client.attach("${other}"), client.list_runs, lambda: client.abort(run.id, reason="infrastructure")]:`,
    "    try: sys.exit(attempt() and 1)",
    "    except TypedError: print('refused', os.environ['TAVERNBENCH_API_KEY'])",
    `for action in ${WIN}: client.act(run.id, **action)`,
    "sys.exit('a failure after the win changes nothing')",
  );
  const { code, report, stderr } = await run(agent, "--trials 4 --show-output");
  expect(code).toBe(0);
  expect(report.passed).toBe(4);
  expect(stderr.match(/refused \[credential removed\]/g)).toHaveLength(12);
});

it("scores a program's crash or hang, masks its standard error, and leaves none of its processes", async () => {
  const agent = python(
    "moods.py",
    "if trial == 0: client.abort(run.id)",
    "if trial == 1: print('x' * 200_000, file=sys.stderr); raise KeyError(os.environ['MISTRAL_API_KEY'] + os.environ['TAVERNBENCH_API_KEY'])",
    "if trial == 2: os.system('trap \"\" TERM; echo waiting >&2; sleep 600 & echo $! > sleeper; wait')",
    "if trial == 3: sys.exit(75)",
  );
  const { code, reasons, outcomes, ids } = await run(agent, "--trials 5 --episode-timeout 5");
  expect({ code, reasons }).toEqual({
    code: 1,
    reasons: ["aborted", "agent_failed", "agent_failed", "infrastructure", "agent_failed"],
  });
  expect(outcomes[1].detail).toMatch(/code 1[\s\S]*KeyError: '(\[credential removed\]){2}'$/);
  expect(outcomes[2].detail).toMatch(/ran out of time[\s\S]*waiting/);
  expect((await lab.client.diagnosis(ids[1])).summary).toContain("KeyError");
  expect(isAlive(readFileSync(at("sleeper"), "utf8").trim())).toBe(false);
});

it.each([
  ["a program", () => python("broken.py", "import missing_package"), "No module named 'missing_package'"],
  [
    "a command that does not exist",
    () => ["--agent-command", 'API_KEY=short1 no-such-program --args \'{"key": "unshaped"}\' unshaped'],
    "not found",
  ],
  ["a program that only defines an agent", () => ["--agent-command", "true"], "took no action"],
  ["a module", () => module("broken.js", "export default { act() { nothing.here } }"), "nothing is not defined"],
])("stops when the first three runs of %s crash, and shows why", async (_name, agent, why) => {
  const { code, report, stderr, trial_set } = await run(agent(), "--trials 20");
  const { message } = JSON.parse(stderr.trim().split("\n").at(-1));
  expect({ code, message }).toEqual({ code: 1, message: expect.stringMatching(`first 3 runs all crashed[^]*${why}`) });
  expect(report.scored).toBe(3);
  expect(stderr + JSON.stringify(trial_set)).not.toMatch(/unshaped|short1/);
});

it("goes on when only some of the first three crash", async () => {
  const { code, report } = await run(python("some.py", "assert trial == 1", "client.abort(run.id)"), "--trials 6");
  expect(code).toBe(0);
  expect(report.scored).toBe(6);
});

it("resumes only with the same command, and never takes one from the lab", async () => {
  const agent = python("later.py", "client.abort(run.id) if os.path.exists('up') else sys.exit(75)");
  const { trial_set } = await run(agent, "--trials 2");
  writeFileSync(at("up"), "");
  const resume = (again) => run(again, `--resume ${trial_set.id}`);
  expect((await resume([])).code).toBe(2);
  expect((await resume(["--agent-command", "true"])).code).toBe(2);
  expect((await resume(agent)).report).toMatchObject({ complete: true, replaced: 2 });
});

it.each(["SIGINT", "SIGKILL"])("takes its programs with it on %s, and scores nothing", async (signal) => {
  rmSync(at("pid"), { force: true });
  // The pause lets the runner put its guard on the program, which it can do only once the program has started.
  const command = "sleep 1; sleep 600 & echo $! > new; mv new pid; wait";
  const { child, exited } = box.start(["run", "--agent-command", command, "--trials", "1"], { env });
  await expect.poll(() => existsSync(at("pid")), { timeout: 30_000 }).toBe(true);
  child.kill(signal);
  const [id] = /set_\w+/.exec((await exited).stderr);
  await expect.poll(() => isAlive(readFileSync(at("pid"), "utf8").trim()), { timeout: 30_000 }).toBe(false);
  expect((await lab.client.getTrialSet(id)).report.scored).toBe(0);
});

it.each([
  ["is missing", () => ["--agent", "./absent.ts"], 1, "no such file"],
  ["does not parse", () => module("typo.ts", "export default {{"), 1, "typo.ts"],
  ["exports no agent", () => module("other.ts", "export const x = 1"), 1, "default export"],
  ["is a shell script", () => ["--agent", "./agent.sh"], 2, "--agent-command"],
  ["has no function", () => module("object.py", "agent = object()"), 1, "def agent(messages, tools)"],
  ["cannot be imported", () => module("lacks.py", "import missing_package"), 1, "another interpreter with --python"],
  ["is a program", () => module("calls.py", "import tavernbench; tavernbench.Client.from_env()"), 1, "--agent-command"],
  ["has no interpreter", () => [...module("a.py", ""), "--python", "no-such-python"], 1, "could not be started"],
  ["names no τ² class", () => ["--agent", "tau2:my_agent"], 2, "tau2:MODULE:CLASS"],
  ["is given with a command", () => ["--agent", "./a.ts", "--agent-command", "true"], 2, "cannot be used with"],
])("refuses a module that %s before anything starts", async (_name, agent, exitCode, cause) => {
  const before = await lab.client.listTrialSets();
  const { code, stderr } = await run(agent());
  expect({ code, stderr }).toEqual({ code: exitCode, stderr: expect.stringContaining(cause) });
  expect(await lab.client.listTrialSets()).toEqual(before);
});

const FUNCTIONS = {
  "function.py": `import json, os, sys

async def agent(messages, tools):
    print(json.dumps(messages))
    mood = os.environ.get("MOOD")
    if mood == "outage":
        raise RuntimeError("The model failed.") from ConnectionResetError()
    if mood:
        return None if mood == "quit" else messages["bug"]
    try:
        for step in json.loads('${WIN}'):
            tool = next(tool for tool in tools if tool.name == step["action"])
            await tool.acall({key: step[key] for key in tool.parameters["properties"]})
    finally:
        print("unwound")`,
  "function.ts": `import { chatMessages } from "tavernbench";
    export default async (messages, tools) => {
      console.log(JSON.stringify(messages));
      const mood = process.env.MOOD;
      if (mood === "outage") throw new Error("The model failed.", { cause: { code: "ECONNRESET" } });
      if (mood) return mood === "quit" ? null : chatMessages(messages.bug);
      for (const { action, reasoning, ...given } of ${WIN}) await tools.find(({ name }) => name === action)(given);
    };`,
};

describe.each(Object.keys(FUNCTIONS))("%s", (name) => {
  // Without PYTHONPATH, the function can import only the copy of the client that the command brings.
  const play = (mood, flags, command) =>
    run(module(name, FUNCTIONS[name]), flags, command, { ...lab.env, ...(mood && { MOOD: mood }) });

  it("wins in the tavern within one turn, with the added instructions in its system message", async () => {
    writeFileSync(at("added.md"), "Be brief.");
    const { report, stderr } = await play(null, "--trials 1 --show-output --instructions added.md");
    expect(report.passed).toBe(1);
    expect(stderr).toMatch(/Be brief\."\}, ?\{"role": ?"user"/);
    if (name.endsWith(".py")) expect(stderr).toContain("unwound");
  });

  it("reads a fork's odd history as the SDK writes it", async () => {
    const id = await playMoves(lab.client, [
      { action: "move", direction: "east", content: "Off I go, café." },
      { action: "call_tool", name: "no such tool", arguments: "{broken", same_message: true },
      { action: "respond", content: " " },
    ]);
    await lab.client.abort(id);
    const { stderr, runs } = await play("quit", "--at 4 --trials 1 --show-output", ["fork", id]);
    const messages = JSON.parse(/\| (\[.*)/.exec(stderr)[1]);
    expect(messages).toEqual(chatMessages(await lab.client.getRun(id)));
    expect(messages.slice(2)).toMatchObject([
      { content: "Off I go, café.", tool_calls: [{}, { function: { name: "unknown", arguments: "{}" } }] },
      { role: "tool", content: expect.stringContaining("observation") },
      { role: "tool", content: expect.stringContaining("error") },
      { role: "assistant", content: "(no reply)" },
      { role: "user", content: expect.stringContaining("There is no user") },
    ]);
    expect(runs).toMatchObject([{ outcome: { reason: "aborted" } }]);
  });

  it("is unscored in an outage, and on a resume is failed by its own bug", async () => {
    const { trial_set, report } = await play("outage", "--trials 1");
    expect(report.scored).toBe(0);
    const { outcomes } = await play("bug", `--resume ${trial_set.id}`);
    expect(outcomes).toMatchObject([{ reason: "agent_failed", detail: expect.stringContaining("TypeError") }]);
  });
});

it("plays a function through the SDK, and gives a run's tools on their own", async () => {
  const start = () => lab.client.startRun({ scenario_id: "retail", task_id: "0" });
  const transferIn = (tools) => tools.find(({ name }) => name.startsWith("transfer"))({ summary: "Help." });
  const playWith = async (agent) => playAgent(lab.client, (await start()).run.id, agent);

  const outcome = await playWith((messages, tools) => (messages.length > 2 ? transferIn(tools) : "Which order?"));
  expect(outcome.reason).toBe("transfer");
  expect(await playWith(() => Promise.reject({ status: 503 }))).toMatchObject({ passed: null });
  await expect(playWith(() => undefined)).rejects.toThrow("returned nothing");
  await expect(transferIn(runTools(lab.client, await start()))).rejects.toThrow(RunEnded);
});
