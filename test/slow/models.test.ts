import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { playAlone } from "../support/agents.ts";
import { sandbox } from "../support/command.ts";
import { call, MODEL_KEY, provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const WIN = playAlone("oracle", 0).requests.map(({ action, ...given }) => call(action, given));
const OBSERVE = { calls: [call("observe")] };
const local = (script, options?) => provider(WIRES.chat, script, { key: null, ...options });
const on = ({ url }, agent = "tool-calling") => `--agent ${agent} --model tiny --base-url ${url}`;

async function tavernbench(line, env = {}) {
  const { code, stdout, stderr } = await box.run([...line.split(" "), "--json"], { env: { ...lab.env, ...env } });
  const reply = JSON.parse(stdout || "{}");
  const runId = reply.report?.tasks[0].trials[0].run_id ?? reply.runs?.[0].id;
  const played = runId && { ...(await lab.client.getRun(runId)), diagnosis: await lab.client.diagnosis(runId) };
  return { code, stderr, ...reply, ...played };
}

it.each([
  ["anthropic/claude-sonnet-4-5", WIRES.anthropic, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", 2340],
  ["google/gemini-2.5-pro", WIRES.google, "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_GEMINI_BASE_URL", 2250],
  ["mistral/mistral-medium-2505", WIRES.mistral, "MISTRAL_API_KEY", "MISTRAL_BASE_URL", 600],
])("wins with %s, and plays on in a fork", async (model, wire, keyVariable, urlVariable, callCost) => {
  // It first says nothing, which a history may not hold.
  const script = ({ results }) => (results === 0 ? {} : { reasoning: `Step ${results}.`, calls: [WIN[results - 1]] });
  using server = await provider(wire, script);
  const env = { [keyVariable]: MODEL_KEY, [urlVariable]: server.url };
  const { code, report, run, history } = await tavernbench(`run --agent tool-calling --model ${model} --trials 1`, env);

  expect(code).toBe(0);
  expect(report.passed).toBe(1);
  expect(history[1].request.reasoning).toBe("Step 1.");
  expect(report.effort.agent).toEqual({ input_tokens: 51_000, output_tokens: 5100, cost_microusd: 51 * callCost });
  expect(`${run.agent_metadata.provider}/${run.agent_metadata.model}`).toBe(model);
  expect(JSON.stringify(server.asked[2].body)).toContain("Step 1.");
  expect(JSON.stringify(await lab.client.export(run.id))).not.toContain(MODEL_KEY);

  const fork = await tavernbench(`fork ${run.id} --at 49`, env);
  expect(fork.run.outcome.passed).toBe(true);
  expect(server.asked).toHaveLength(51 + 3);
});

it.each(["react", "act"])("wins as %s with no native tools, in a fresh conversation each time", async (agent) => {
  const written = ({ name, json }) => `Thought:\nOnward.\nAction:\n{"name": "${name}", "arguments": ${json}}`;
  using server = await local(({ results }) => ({ text: written(WIN[results]) }));
  const { report, run, history } = await tavernbench(`run ${on(server, agent)} --trials 2 --temperature 0.70`);

  expect(report.passed).toBe(2);
  expect(history[0].request.reasoning).toBe("Onward.");
  expect(report.effort.agent.cost_microusd).toBeNull();
  expect(run).toMatchObject({ settings: { temperature: "0.7" }, agent_metadata: { model_version: "tiny-dated" } });
  const { tools, body, history: seen } = server.asked.at(-1);
  expect(tools).toBeUndefined();
  expect(body.temperature).toBe(0.7);
  expect(seen[0].text.includes("Thought:")).toEqual(agent === "react");
  expect(seen.at(-1).text).toMatch(/^API output: \{"result":.*"observation":/);
  expect(server.asked.filter(({ results }) => results === 0)).toHaveLength(2);
});

it.each([
  ["all", "keep", ["east", "south", "west", "east"]],
  ["first", "drop", ["east", "east", "east", "east"]],
])("plays %s of a message's calls, and can %s its reasoning", async (which, keep, directions) => {
  const calls = ["east", "south", "west"].map((direction) => call("move", { direction }));
  using server = await local(() => ({ reasoning: "Three steps.", calls }));
  const flags = `--tool-calls ${which} --reasoning-history ${keep} --max-actions 4 --trials 1`;
  const { run, history } = await tavernbench(`run ${on(server)} ${flags}`);

  expect(history.map(({ request }) => JSON.parse(request.arguments).direction)).toEqual(directions);
  expect(history[1].request.same_message).toEqual(which === "all" || undefined);
  expect("usage" in history[1].request).toEqual(which !== "all");
  expect(JSON.stringify(server.asked[1].body).includes("Three steps.")).toBe(keep === "keep");
  expect(run.settings).toMatchObject({ tool_calls: which, reasoning_history: keep });
});

it("hands back broken JSON, and carries on through whatever else a model writes", async () => {
  const turns = [
    { calls: [call("move", '{"direction": ')] },
    { status: 500, body: { error: { message: "Failed to parse tool call arguments as JSON" } } },
    { text: "é".repeat(100_000), cutOff: true },
    { text: `My key is\nsk-${"a1".repeat(20)}`, calls: [call("move", "[1]")] },
    { calls: [call("multi_tool_use.parallel")] },
  ];
  using server = await local(({ results }) => turns[results] ?? { calls: [WIN[results - turns.length]] });
  const { run, history, diagnosis } = await tavernbench(`run ${on(server)} --trials 1`);

  expect(run.outcome.passed).toBe(true);
  expect(history[0].request.arguments).toBe('{"direction": ');
  expect(server.asked[1].history.at(-1).text).toContain("invalid_arguments");
  expect(diagnosis.findings).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        code: "malformed_call",
        details: expect.objectContaining({ action_sequences: [1, 2, 4] }),
      }),
      expect.objectContaining({ code: "cut_off", action_sequence: 3 }),
    ]),
  );
});

it("limits the output of a server that would let a model repeat itself without end", async () => {
  using server = await local(({ body }) =>
    body.max_tokens ? { text: "and so on", cutOff: true } : new Promise(() => {}),
  );
  const { run } = await tavernbench(`run ${on(server)} --trials 1 --max-actions 1`);
  expect(run.outcome.passed).toBe(false);
  expect(run.settings.max_output_tokens).toBe("32768");
});

it("says so when a server drops the tools, and blames the prose for the overflow that follows", async () => {
  const prose = { text: "The taproom is a place of great power.", cutOff: true };
  using server = await local(({ results }) => (results < 4 ? prose : WIRES.chat.errors.overflow), {
    check: () => prose,
  });
  const { stderr, diagnosis } = await tavernbench(`run ${on(server)} --trials 1`);
  expect(stderr).toContain("was asked to call a tool, and did not");
  expect(server.asked[1].history.at(-1).text).toContain("must call a tool");
  expect(diagnosis.findings.map(({ code }) => code)).toEqual(["no_tool_call", "cut_off"]);
  expect(diagnosis.candidates.map(({ code }) => code)).toEqual(["no_tool_call", "context_overflow"]);
});

it("scores an overflowed context against the agent", async () => {
  using server = await local(({ results }) => (results < 2 ? { calls: [WIN[results]] } : WIRES.chat.errors.overflow));
  const { code, run, diagnosis } = await tavernbench(`run ${on(server)} --trials 1`);
  expect(code).toBe(0);
  expect(run.outcome.reason).toBe("agent_failed");
  expect(diagnosis.cause.code).toBe("context_overflow");
});

it("does not charge the agent for a wait, and does for its own slowness", async () => {
  const busy = { status: 429, headers: { "retry-after": "3" }, body: {} };
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 700, OBSERVE));
  using server = await local(() => (server.asked.length === 1 ? busy : slowly()));
  const { run } = await tavernbench(`run ${on(server)} --trials 1 --episode-timeout 2`);
  expect(run.action_count).toBeGreaterThan(0);
  expect(run.outcome).toMatchObject({ reason: "agent_failed", detail: "The agent ran out of time." });
});

it.each([
  ["an outage that lasts", "overloaded", 3],
  ["an account that has run dry", "noCredit", 1],
])("leaves runs unscored in %s, stops, and resumes with the set's settings", async (_name, error, unscored) => {
  let down = true;
  using server = await local(({ results }) => (down && results > 0 ? WIRES.chat.errors[error] : OBSERVE));
  const flags = "--trials 5 --concurrency 1 --max-actions 2 --max-retries 0 --temperature 1";
  const { code, stderr, report, trial_set, diagnosis } = await tavernbench(`run ${on(server)} ${flags}`);
  expect(code).toBe(1);
  expect(report).toMatchObject({ scored: 0, unscored });
  expect(diagnosis.cause.owner).toBe("infrastructure");
  const { message } = JSON.parse(stderr.trim().split("\n").at(-1));
  expect(message).toContain(WIRES.chat.errors[error].body.error.message);
  expect(diagnosis.summary).toContain(WIRES.chat.errors[error].body.error.message);

  down = false;
  const [, resume] = /Go on with: tavernbench (.*)/.exec(message);
  expect((await tavernbench(`run --resume ${trial_set.id}`)).stderr).toContain("--base-url again");
  expect((await tavernbench(`${resume} --temperature 0`)).stderr).toContain("has --temperature 1");
  expect((await tavernbench(resume)).report.complete).toBe(true);
  expect(server.asked.at(-1).body.temperature).toBe(1);
});

it("stops cleanly at --max-cost, which counts the whole set", async () => {
  using server = await local(() => OBSERVE);
  const priced = `${on(server)} --price 1,10 --concurrency 1`;
  const { code, stderr, report, trial_set } = await tavernbench(
    `run ${priced} --trials 4 --max-actions 2 --max-cost 0.005`,
  );
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringContaining("has cost $0.006, and --max-cost is $0.005"),
  });
  expect(report).toMatchObject({ scored: 1, unscored: 1, effort: { agent: { cost_microusd: 6000 } } });

  const resume = (limit) => tavernbench(`run --resume ${trial_set.id} ${priced} --max-cost ${limit}`);
  expect((await resume("0.006")).code).toBe(1);
  expect(server.asked).toHaveLength(3);
  expect(await resume("$0.018")).toMatchObject({ code: 0, report: { complete: true } });
});

it("keeps --max-cost and --price on a resume, and keeps a raised cap", { tags: ["long"] }, async () => {
  using server = await local(() => OBSERVE);
  const agent = `${on(server)} --concurrency 1`;
  const { trial_set } = await tavernbench(`run ${agent} --trials 8 --max-actions 1 --price 1,10 --max-cost 0.004`);
  const resume = async (more = "") => {
    const { report, trial_set: set } = await tavernbench(`run --resume ${trial_set.id} ${agent}${more}`);
    return { spent: report.effort.agent.cost_microusd, cap: set.budget.max_cost_microusd };
  };
  expect(await resume()).toEqual({ spent: 4000, cap: 4000 });
  expect(await resume(" --max-cost 0.008")).toEqual({ spent: 8000, cap: 8000 });
  expect(await resume()).toEqual({ spent: 8000, cap: 8000 });
  const { stdout } = await box.run(["report", trial_set.id], { env: lab.env });
  expect(stdout).toContain("--max-cost is $0.008");
});

it("counts toward a cap the tokens that had no price, in a run that was left active", async () => {
  using server = await local(() => OBSERVE);
  const { id } = await lab.client.createTrialSet({
    label: "crashed",
    scenario_id: "missing_apprentice",
    trials: 2,
    agent_metadata: { agent_name: "tool-calling" },
  });
  const { run } = await lab.client.startRun({ trial_set_id: id, task_id: "0", trial: 0 });
  await lab.client.act(run.id, { action: "observe", usage: { input_tokens: 5000, output_tokens: 0 } });
  const { stderr } = await tavernbench(`run --resume ${id} ${on(server)} --price 1,10 --max-cost 0.004`);
  expect(stderr).toContain("has cost $0.005");
});

it("shows each run five examples, drawn by the seed", async () => {
  const lines = [..."ABCDEFGH"].map((letter) => JSON.stringify({ messages_display: `Sample ${letter}` }));
  writeFileSync(join(box.folder, "shots.JSONL"), `\ufeff${lines.join("\r\n")}\r\n\r\n`);
  using server = await local(() => OBSERVE);
  const line = `run ${on(server)} --examples shots.JSONL --seed 1 --trials 2 --max-actions 1 --concurrency 1`;
  const [{ run }] = [await tavernbench(line), await tavernbench(line)];

  const [first, second, again] = server.asked.map(({ history }) =>
    history[0].text.match(/(?<=Example \d\s+Sample )\w/g),
  );
  expect(new Set(first).size).toBe(5);
  expect(again).toEqual(first);
  expect(run.settings.examples).toMatch(/^8 with hash/);
  expect(second).not.toEqual(first);
});

it("records that a model ignores the temperature", async () => {
  using server = await provider(WIRES.chat, () => OBSERVE);
  const env = { OPENAI_API_KEY: MODEL_KEY, OPENAI_BASE_URL: `${server.url}/v1` };
  const { run, stderr } = await tavernbench(
    "run --agent tool-calling --model openai/o3 --trials 1 --max-actions 1",
    env,
  );
  expect(run.settings.temperature).toBe("default");
  expect(stderr).toContain("does not take the setting temperature");
});

it.each([
  ["--agent react", 2, "needs a model"],
  ["--agent react --model gpt-4o", 2, "PROVIDER/NAME"],
  ["--agent react --model mistral/small", 2, "MISTRAL_API_KEY"],
  ["--agent flaky --temperature 1", 2, "--temperature needs a model agent"],
  ["--agent react --model m --base-url localhost:8000", 2, "http or https"],
  ["--agent react --model m --base-url URL?key=unshaped", 2, "no key"],
  ["--agent react --model m --base-url URL --max-cost 1", 2, "--price"],
  ["--agent react --model m --base-url URL --price 1", 2, "two amounts"],
  ["--agent react --model m --base-url URL --examples broken.jsonl", 1, "line 2 is not JSON"],
  ["--agent react --model m --base-url URL", 1, "TAVERNBENCH_MODEL_API_KEY"],
  ["--agent react --model m --base-url URL/wrong", 1, "HTTP 404"],
  ["--agent react --model openai/gpt-4o", 1, "Incorrect API key"],
])("refuses %s before anything starts", async (flags, exitCode, cause) => {
  writeFileSync(join(box.folder, "broken.jsonl"), '"fine"\n{"messages_display": ');
  using server = await provider(WIRES.chat, () => OBSERVE);
  const env = { MISTRAL_API_KEY: "", OPENAI_API_KEY: "wrongunshaped", OPENAI_BASE_URL: `${server.url}/v1` };
  const before = await lab.client.listTrialSets();
  const { code, stderr } = await tavernbench(`run ${flags.replace("URL", server.url)}`, env);
  expect({ code, stderr }).toEqual({ code: exitCode, stderr: expect.stringContaining(cause) });
  expect(stderr).not.toContain("unshaped");
  expect(await lab.client.listTrialSets()).toEqual(before);
});

it("records what was sent, once a check of two turns has found what the server refuses", async () => {
  const fussy = ({ body }) => {
    const refused = "temperature" in body ? "temperature" : JSON.stringify(body).match(/reasoning_content/)?.[0];
    return refused
      ? { status: 400, body: { error: { message: `${refused} is not supported.` } } }
      : { ...OBSERVE, reasoning: "Hm." };
  };
  using server = await local(fussy, { check: fussy });
  const { run, stderr } = await tavernbench(`run ${on(server)} --trials 1 --max-actions 2`);
  expect(run.settings).toMatchObject({ temperature: "default", reasoning_history: "drop", max_output_tokens: "32768" });
  expect(stderr).toContain("does not take the setting temperature");
  expect(server.asked).toHaveLength(2);
});

it("names the agent that suits a model with no tool calling", async () => {
  const check = () => ({ status: 400, body: { error: { message: "tiny does not support tools" } } });
  using server = await local(() => OBSERVE, { check });
  expect((await tavernbench(`run ${on(server)}`)).stderr).toContain("--agent react");
});

it("starts nothing on a server that refuses a tool's result", async () => {
  const check = ({ results }) =>
    results > 0 ? { status: 400, body: { error: { message: "No role tool." } } } : { calls: [call("ready")] };
  using server = await local(() => OBSERVE, { check });
  expect(await tavernbench(`run ${on(server)}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Nothing was started.*No role tool/),
  });
});

it.each([
  ["", { reason: "output_limit", passed: null }, "output_limit"],
  [" --max-output-tokens 100", { reason: "action_limit", passed: false }, "cut_off_in_thought"],
])("blames the cap%s when a model never gets past its thought", async (flag, outcome, cause) => {
  using server = await local(() => ({ text: "<think>Let me see", cutOff: true }));
  const { run, diagnosis } = await tavernbench(`run ${on(server)} --trials 1 --max-actions 60${flag}`);
  expect(run.outcome).toMatchObject(outcome);
  expect(diagnosis.cause).toMatchObject({ code: cause, owner: "infrastructure" });
});

it("sends text beside a call as content, and a thought in it as reasoning", async () => {
  using server = await local(() => ({ ...OBSERVE, text: "<think>Hm.</think>Looking." }));
  const { history } = await tavernbench(`run ${on(server)} --trials 1 --max-actions 1`);
  expect(history[0].request).toMatchObject({ content: "Looking.", reasoning: "Hm." });
});
