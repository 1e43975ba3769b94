import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { whileServing } from "../../clients/domains/serve.ts";
import { ROOT, sandbox } from "../support/command.ts";
import { ownContent, runTool } from "../support/own-domain.ts";
import { connectToRun, REVISIONS } from "../support/run-mcp.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const AIRLINE = { scenario_id: "airline", task_id: "0" };
const ENDED = "The run has ended. Make no further calls.";

async function started(fields, { instructions, revision } = {}) {
  const { run, briefing, observation } = await lab.client.startRun(fields);
  const token = await lab.client.createToken(run.id, { instructions });
  const host = await connectToRun(lab.client.mcpUrl(run.id), token, revision);
  onTestFinished(() => host.client.close());
  return { ...host, id: run.id, token, briefing, observation, view: () => lab.client.getRun(run.id) };
}

it.each(Object.keys(REVISIONS))("serves a customer with the scenario's own tools in %s", async (revision) => {
  const { client, use, briefing, observation, view } = await started(AIRLINE, { instructions: "Be brief.", revision });
  expect(client.getInstructions()).toContain(`${briefing.instructions}\n\nBe brief.`);
  expect(client.getInstructions()).toContain(JSON.stringify({ role: "user", content: observation.message }));
  expect((await client.listTools()).tools).toEqual([
    ...briefing.tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters })),
    expect.objectContaining({ name: "respond" }),
  ]);

  expect((await use("respond", { content: "Your user id?" })).texts).toEqual([(await view()).observation.message]);
  const cancelled = await use("cancel_reservation", { reservation_id: "QK4T7A" });
  const { output } = (await view()).history.at(-1).response.result;
  expect(cancelled).toEqual({ texts: [output], isError: false, status: "active" });
  expect(await use("respond", { content: "Done." })).toEqual({
    texts: [expect.stringContaining("###STOP###"), ENDED],
    isError: false,
    status: "completed",
  });
  expect(await use("think", { thought: "More?" })).toEqual({
    texts: ["Error: This call was not played.", ENDED],
    isError: true,
    status: "completed",
  });
});

it("records an agent's mistakes, plays parallel calls once each, and shows a fork all of that", async () => {
  const { use, id, view } = await started(AIRLINE);
  const results = await Promise.all([use("fly"), use("get_user_details", { user_id: "nobody" }), use("respond")]);
  expect(results).toMatchObject([
    { isError: true, texts: ["Unknown action fly"] },
    { isError: true, texts: ["Error: user not found"] },
    { isError: true, texts: ['Error: respond needs a string "content".'] },
  ]);
  expect(await use("think", { thought: "x".repeat(40_000) })).toMatchObject({
    isError: true,
    texts: [expect.stringContaining("over the limit")],
  });
  expect((await view()).run.action_count).toBe(4);

  await lab.client.abort(id);
  const fork = await started({ fork_of: { run_id: id, action_sequence: 5 } });
  expect(fork.client.getInstructions()).toContain('"content":"Error: user not found"');
});

it("does not pass off the customer's last message as an answer", async () => {
  const { use, id } = await started({ ...AIRLINE, user: { kind: "recorded" } });
  await lab.client.act(id, { action: "respond", actor: "user", content: "Hello." });
  expect((await use("respond", { content: "Yes?" })).texts).toEqual(["(no answer)"]);
});

it("offers the tavern's actions, and no respond", async () => {
  const { client, use, briefing } = await started({ scenario_id: "missing_apprentice" });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(briefing.tools.map(({ name }) => name));
  const { texts, isError } = await use("move", { direction: "east" });
  expect({ isError, ...JSON.parse(texts[0]) }).toMatchObject({ isError: false, observation: expect.any(Object) });
});

it("plays a team's own tools, one of which is named respond", async () => {
  const content = ownContent();
  content.domain.tools[0].name = "respond";
  const { use, id } = await started({ scenario_id: "custom", dataset: (await lab.client.addDataset(content)).id });
  await whileServing(lab.client, id, { call: runTool }, async () => {
    expect((await use("respond", { account_id: "A9" })).texts).toEqual(["Error: no such account"]);
    expect((await use("deposit", { account_id: "A1", amount: 20 })).texts).toEqual(["Deposited."]);
    expect((await use("tavernbench_respond", { content: "Done." })).status).toBe("completed");
  });
});

it("is where a token's reply says, keeps 250.0, and turns away another origin and a broken body", async () => {
  const { id, token, view } = await started(AIRLINE);
  const Accept = "application/json, text/event-stream";
  const post = (url, key, body, more = {}) =>
    fetch(url, {
      method: "POST",
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", Accept, ...more },
      body,
    });
  const { mcp_url } = await (await post(`${lab.host}/api/v1/research-runs/${id}/token`, lab.api_key, "{}")).json();
  const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"think","arguments":{"thought":250.0}}}';
  await (await post(mcp_url, token, call)).text();
  expect((await view()).history.at(-1).request.arguments).toBe('{"thought":250.0}');
  expect((await post(mcp_url, token, call, { Origin: "https://elsewhere.example" })).status).toBe(403);
  expect((await post(mcp_url, token, call.slice(0, -1))).status).toBe(400);
});

async function playedBy(command, env) {
  const args = ["run", "--scenario", "airline", "--task-ids", "0", "--trials", "1", "--json", "--show-output"];
  const { stdout, stderr } = await box.run([...args, "--agent-command", command], {
    env: { ...lab.env, ...env },
    cwd: ROOT,
  });
  const [run] = (await lab.client.listRuns({ trial_set_id: JSON.parse(stdout).trial_set.id })).runs;
  expect(run.outcome.passed, stderr).toBe(true);
  return lab.client.getRun(run.id);
}

it("runs the manual's example under --agent-command", async () => {
  const [HOST] = /^\/\/ host\.mjs\n.*?(?=^```)/ms.exec(readFileSync(join(ROOT, "docs/mcp.md"), "utf8"));
  await playedBy('"$NODE" --input-type=module --eval "$HOST"', { NODE: process.execPath, HOST });
});

it("works with the official Python client", async ({ skip }) => {
  skip(!process.env.CI && spawnSync("python3", ["-c", "import mcp"]).status !== 0, "pip install mcp to run this");
  const env = { PYTHONPATH: join(ROOT, "clients/python"), no_proxy: "127.0.0.1" };
  const { history } = await playedBy("python3 test/lab/run_mcp_client.py", env);
  expect(history[1].request.arguments).toContain("250.0");
});
