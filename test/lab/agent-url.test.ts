import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { endpointOf } from "../../clients/agents/deployed/endpoint.ts";
import { deployedPlayer } from "../../clients/agents/deployed/player.ts";
import { sandbox } from "../support/command.ts";
import { listen } from "../support/provider.ts";
import { connectToRun } from "../support/run-mcp.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const KEY = "open-sesame-please";
const USAGE = { prompt_tokens: 100, completion_tokens: 10 };
const CANCEL = ["cancel_reservation", { reservation_id: "QK4T7A" }];
const BUSY = { status: 429, headers: { "Retry-After": "0" }, body: {} };
const saying = (content, more = {}) => ({ body: { choices: [{ message: { content, ...more } }], usage: USAGE } });
const never = () => new Promise(() => {});

/** An agent on loopback. `reply` gets each request's messages, and calls tools with the official MCP client. */
async function deploy(reply) {
  const requests = [];
  const server = await listen(({ headers, url }, text) => {
    const { messages } = JSON.parse(text);
    async function use(name, given) {
      await using host = await connectToRun(headers["x-tavernbench-mcp-url"], headers["x-tavernbench-mcp-token"]);
      return await host.use(name, given);
    }
    return reply({ messages, use, headers, number: requests.push({ url, headers, messages }) });
  });
  onTestFinished(() => server[Symbol.dispose]());
  return { ...server, requests };
}

/** Wins airline's first task. */
async function careful({ messages, use }) {
  if (messages.length === 2) return saying("Your user id?");
  await use(...CANCEL);
  return saying("Done.");
}

describe("one run", () => {
  async function playerOf(reply) {
    const agent = await deploy(reply);
    const { play, brake } = deployedPlayer(endpointOf(agent.url, { TAVERNBENCH_AGENT_API_KEY: KEY }));
    async function playOne({ timeoutMs = 60_000, signal = new AbortController().signal } = {}) {
      const { client } = lab;
      const { run } = await client.startRun({ scenario_id: "airline", task_id: "0" });
      const outcome = await play({ client, view: await client.getRun(run.id), trial: "0/0", timeoutMs, signal });
      const { history } = await client.getRun(run.id);
      return { outcome, actions: history.filter(({ actor }) => actor === "agent").map(({ request }) => request) };
    }
    return { ...agent, brake, playOne };
  }

  it("keeps the verdict of a run that ends in mid-request, whatever the reply", async () => {
    const { playOne, brake } = await playerOf(async ({ use }) => {
      await use("transfer_to_human_agents", { summary: "Too hard." });
      return { status: 400, body: {} };
    });
    expect((await playOne()).outcome).toMatchObject({ reason: "transfer", passed: false });
    expect(brake.reason()).toBeNull();
  });

  it.each([null, "Your user id?"])("does not send the reply %j after respond, and keeps its usage", async (echo) => {
    const { playOne } = await playerOf(async (request) => {
      if (request.number > 1) return careful(request);
      await request.use("respond", { content: "Your user id?" });
      return saying(echo);
    });
    const { outcome, actions } = await playOne();
    expect(outcome.passed).toBe(true);
    expect(actions).toMatchObject([
      { content: "Your user id?" },
      { name: "cancel_reservation" },
      { content: "Done.", usage: { input_tokens: 200, output_tokens: 20 } },
    ]);
  });

  it("asks a busy agent again, and masks its key in what it says", async () => {
    const { playOne } = await playerOf((request) => {
      if (request.number === 1) return BUSY;
      return request.number === 2 ? saying([{ type: "text", text: `Your user id? ${KEY}` }]) : careful(request);
    });
    const { outcome, actions } = await playOne();
    expect(outcome.passed).toBe(true);
    expect(actions[0].content).toBe("Your user id? [credential removed]");
  });

  it.each([
    { when: "it stays busy", reply: () => BUSY, asked: 4, detail: "HTTP 429" },
    { when: "it is busy after a call", reply: ({ use }) => use(...CANCEL).then(() => BUSY), asked: 1, detail: "429" },
    { when: "it answers 502", reply: () => ({ status: 502, body: "Bad gateway" }), asked: 1, detail: "Bad gateway" },
    { when: "it hangs", reply: never, timeoutMs: 1, asked: 1, detail: "ran out of time" },
  ])("is unscored when $when", async ({ reply, timeoutMs, asked, detail }) => {
    const { playOne, requests, brake } = await playerOf(reply);
    expect((await playOne({ timeoutMs })).outcome).toMatchObject({
      passed: null,
      detail: expect.stringContaining(detail),
    });
    expect(requests.length).toBeLessThanOrEqual(asked);
    if (!timeoutMs) expect(requests).toHaveLength(asked);
    expect(brake.reason()).toBeNull();
  });

  it("is unscored when the connection breaks, or the runner is stopped", async () => {
    const broken = await playerOf(() => never(broken[Symbol.dispose]()));
    expect((await broken.playOne()).outcome).toMatchObject({
      passed: null,
      detail: expect.stringMatching(/connection/),
    });
    const runner = new AbortController();
    const stopped = await playerOf(() => never(runner.abort()));
    expect((await stopped.playOne(runner)).outcome).toMatchObject({ passed: null, detail: "The runner was stopped." });
  });

  it.each([
    ["TAVERNBENCH_AGENT_API_KEY", ({ headers }) => ({ status: 401, body: headers })],
    ["the whole URL", () => ({ status: 404, body: "Not found" })],
    ["never followed", () => ({ status: 307, headers: { Location: "/elsewhere" }, body: "" })],
    ['"choices"', () => ({ body: { answer: "Hello." } })],
    ["run itself", () => saying(null, { tool_calls: [{}] })],
    ["over 1 MiB", () => saying("x".repeat(2 ** 20))],
  ])("stops the set at once, with an error that mentions %s", async (cause, reply) => {
    const { playOne, brake, requests } = await playerOf(reply);
    expect((await playOne()).outcome.passed).toBeNull();
    expect(brake.reason()).toContain(cause);
    expect(brake.reason()).not.toMatch(/open-sesame|tb_/);
    expect(requests).toHaveLength(1);
  });

  it("stops an agent that has worked only after three outages in a row", async () => {
    const { playOne, brake } = await playerOf(({ number }) =>
      number === 1 ? saying("Hello.") : { status: 400, body: {} },
    );
    const mayGoOn = [];
    for (let run = 0; run < 3; run++) mayGoOn.push(await playOne().then(brake.mayStart));
    expect(mayGoOn).toEqual([true, true, false]);
  });
});

describe("the command", () => {
  const SET = ["run", "--scenario", "airline", "--task-ids", "0"];
  async function tavernbench(...args) {
    const result = await box.run([...args, "--json"], { env: { ...lab.env, TAVERNBENCH_AGENT_API_KEY: KEY } });
    return { ...result, json: result.stdout ? JSON.parse(result.stdout) : undefined };
  }
  const notes = join(box.folder, "notes.md");
  writeFileSync(notes, "Really cancel it.");

  it("resumes after an outage, with instructions and usage, and shows no key", async () => {
    let isUp = false;
    const { url, requests } = await deploy((request) =>
      isUp ? careful(request) : { status: 500, body: request.headers },
    );
    const publicLab = lab.host.replace("127.0.0.1", "localhost");
    const agent = ["--agent-url", `${url}/chat?code=hush-hush`, "--instructions", notes, "--public-lab-url", publicLab];
    const first = await tavernbench(...SET, "--trials", "4", "--concurrency", "1", ...agent);
    expect(first).toMatchObject({ code: 1, stderr: expect.stringContaining("--agent-url 'THE SAME URL'") });
    expect(requests).toHaveLength(3);
    expect(requests[0]).toMatchObject({
      url: "/chat?code=hush-hush",
      headers: {
        authorization: `Bearer ${KEY}`,
        traceparent: expect.stringMatching(/^00-\w{32}-\w{16}-01$/),
        "x-tavernbench-mcp-url": expect.stringContaining(publicLab),
      },
    });

    isUp = true;
    const { id, settings } = first.json.trial_set;
    const second = await tavernbench("run", "--resume", id, ...agent);
    expect(second.json.report, second.stderr).toMatchObject({
      passed: 4,
      effort: { agent: { input_tokens: 800, output_tokens: 80 } },
    });
    expect(requests.at(-1).messages[0].content).toMatch(/\n\nReally cancel it\.$/);
    expect(settings.agent_url).toBe(`${url}/chat`);
    const stored = await lab.client.listRuns({ trial_set_id: id });
    expect(JSON.stringify([first, second, stored])).not.toMatch(/open-sesame|hush-hush|tb_[0-9a-f]{32}/);
  });

  it("warns of an agent that calls no tool, and forks, bisects and retests its runs", async () => {
    const idle = await deploy(({ use, messages }) =>
      messages.length > 4 ? use("respond", { content: "Bye." }).then(() => saying("")) : saying("Your user id?"),
    );
    const fixed = await deploy(careful);
    const played = await tavernbench(...SET, "--trials", "3", "--max-actions", "4", "--agent-url", idle.url);
    expect(played.stderr).toContain("without calling a tool");
    const setId = played.json.trial_set.id;
    const [run] = (await lab.client.listRuns({ trial_set_id: setId })).runs;

    const fork = await tavernbench("fork", run.id, "--at", "4", "--agent-url", fixed.url);
    expect(fork.json.runs[0].outcome.passed, fork.stderr).toBe(true);
    expect(fixed.requests[0].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);

    const [bisect, retest] = await Promise.all([
      tavernbench("bisect", run.id, "--trials", "1", "--max-forks", "2", "--agent-url", fixed.url),
      tavernbench("retest", setId, "--trials", "1", "--agent-url", fixed.url, "--control-agent-url", idle.url),
    ]);
    expect(bisect.json.forks.played, bisect.stderr).toBeGreaterThan(0);
    const [, ...arms] = /--resume (\w+),(\w+)/.exec(retest.stderr);
    const passes = await Promise.all(arms.map(async (id) => (await lab.client.getTrialSet(id)).report.passed));
    expect(passes).toEqual([0, 1]);
  });

  it("refuses an agent elsewhere while the lab is on loopback", async () => {
    const { code, stderr } = await tavernbench(...SET, "--agent-url", "https://agent.invalid/chat");
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("--public-lab-url") });
  });
});
