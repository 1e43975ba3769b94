import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { Failure } from "../../core/protocol/failure.ts";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { playAlone } from "../support/agents.ts";
import { ROOT, sandbox } from "../support/command.ts";
import { readWhole } from "../support/pages.ts";
import { listen } from "../support/provider.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const CLI = join(ROOT, "dist/cli.js");
const WRONG_KEY = `tb_${"0".repeat(32)}`;
const REVISIONS = { "2026-07-28": { pin: "2026-07-28" }, "2025-11-25": "legacy" };
const TRANSPORTS = {
  stdio: (env) => new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env, stderr: "ignore" }),
  http: (env) =>
    new StreamableHTTPClientTransport(new URL("/mcp", env.TAVERNBENCH_HOST), {
      requestInit: { headers: { Authorization: `Bearer ${env.TAVERNBENCH_API_KEY}` } },
    }),
};

async function connect(transport = "http", env = lab.env, revision = "2026-07-28") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: REVISIONS[revision] } });
  await client.connect(TRANSPORTS[transport](env));
  onTestFinished(() => client.close());
  async function use(name, given = {}) {
    const { isError, content } = await client.callTool({ name: `tavernbench_${name}`, arguments: given });
    expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(50_000);
    const reply = JSON.parse(content[0].text);
    return isError ? { failed: Failure.parse(reply.error).code, text: content[0].text } : reply;
  }
  const whole = (reply) => readWhole(reply, (call) => use(call.tool.replace("tavernbench_", ""), call.arguments));
  return { client, use, whole };
}

describe.each(Object.keys(TRANSPORTS))("over %s", (transport) => {
  it.each(Object.keys(REVISIONS))(
    "lets a model learn the rules, win and read its diagnosis in %s",
    async (revision) => {
      const { client, use } = await connect(transport, lab.env, revision);
      expect(client.getNegotiatedProtocolVersion()).toEqual(revision);
      expect(client.getInstructions()).toContain("briefing");
      const { tools } = await client.listTools();
      expect(Object.keys(tools.find(({ name }) => name === "tavernbench_abort").inputSchema.properties)).toEqual([
        "run_id",
      ]);
      expect((await use("list_scenarios"))[0].id).toBe("missing_apprentice");

      const { run, briefing } = await use("start_run", { agent_name: "me", config_label: "c", participant_code: null });
      const run_id = run.id;
      expect(run.agent_metadata.agent_name).toBe("me");
      expect(briefing.instructions).toContain("apprentice");
      expect((await use("observe", { run_id })).action_sequence).toBe(1);
      expect((await use("act", { run_id, action: "reply", target: "x", choice: "two" })).response.failure.code).toBe(
        "invalid_parameter",
      );
      expect((await use("annotate", { run_id, label: "l", note: "n", action_sequence: 2 })).annotation.label).toBe("l");
      expect((await use("diagnosis", { run_id })).failed).toBe("run_active");
      for (const [index, { action, ...given }] of playAlone("oracle", 0).requests.entries()) {
        await (index % 2
          ? use("act", { run_id, action, ...given })
          : use("call_tool", { run_id, name: action, arguments: given }));
      }
      expect((await use("diagnosis", { run_id })).summary).toContain("won in 52 actions");
      expect((await use("evidence", { run_id })).integrity.status).toBe("verified");
      expect((await use("observe", { run_id })).failed).toBe("run_terminal");
    },
  );

  it.each(Object.keys(REVISIONS))("answers an unknown tool with a protocol error in %s", async (revision) => {
    const { use } = await connect(transport, lab.env, revision);
    await expect(use("fly")).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("tavernbench_act"),
    });
  });

  it("plays one run with its token, and no more", async () => {
    const { run } = await lab.client.startRun({ scenario_id: "missing_apprentice" });
    const env = { ...lab.env, TAVERNBENCH_API_KEY: await lab.client.createToken(run.id), TAVERNBENCH_RUN_ID: run.id };
    const { client, use } = await connect(transport, env);
    expect(client.getInstructions()).toContain(run.id);
    expect((await use("get_run", { run_id: run.id })).briefing.tools).not.toEqual([]);
    expect((await use("abort", { run_id: run.id, reason: "infrastructure" })).outcome.passed).toBe(false);
    expect(await use("start_run")).toMatchObject({ failed: "forbidden" });
    expect(await use("diagnosis", { run_id: run.id })).toMatchObject({ failed: "forbidden" });
  });

  it("works with the official Python client", async ({ skip }) => {
    skip(!process.env.CI && spawnSync("python3", ["-c", "import mcp"]).status !== 0, "pip install mcp to run this");
    const node = ["python3", join(import.meta.dirname, "mcp_client.py")];
    const { stdout, stderr } = await box.run(transport === "stdio" ? [process.execPath, CLI, "mcp"] : [], {
      node,
      env: lab.env,
    });
    expect(stdout, stderr).toBe("2026-07-28 gave_up run_terminal\n2025-11-25 gave_up run_terminal\n");
  });
});

it("serves a customer", async () => {
  const { use } = await connect();
  const run_id = (await use("start_run", { scenario_id: "airline", task_id: "0" })).run.id;
  expect((await use("respond", { run_id, content: "Your user id?" })).observation.message).toContain(
    "ines_carvalho_4102",
  );
  await use("call_tool", { run_id, name: "cancel_reservation", arguments: { reservation_id: "QK4T7A" } });
  expect((await use("respond", { run_id, content: "Done." })).outcome.passed).toBe(true);
});

it("gives a long run in pages, and says where the rest of a start's or a fork's reply is", async () => {
  const { use, whole } = await connect();
  const content = findDomain("retail").sample();
  const dataset = (await lab.client.addDataset({ ...content, policy: "Be kind. ".repeat(8000) })).id;
  const started = await use("start_run", { scenario_id: "retail", dataset });
  const run_id = started.run.id;
  expect(started.more[0].tool).toBe("tavernbench_get_run");
  expect((await whole(started)).briefing).toEqual((await lab.client.getRun(run_id)).briefing);

  for (const thought of ["a", "b", "c"])
    await use("call_tool", { run_id, name: "think", arguments: { thought: thought.repeat(30_000) } });
  await use("abort", { run_id });
  expect(await whole(await use("get_run", { run_id }))).toEqual(await lab.client.getRun(run_id));
  expect(await whole(await use("evidence", { run_id }))).toEqual(await lab.client.evidence(run_id));
  const forked = await whole(await use("fork", { run_id, action_sequence: 2 }));
  expect(forked.briefing, forked.text).toEqual((await lab.client.getRun(run_id)).briefing);
});

it("says where the rest of a long receipt is", async () => {
  const { use } = await connect();
  const content = structuredClone(findDomain("retail").sample());
  const [user] = content.tables.users;
  user[1] = user[1].replace("{", `{"notes": "${"n".repeat(60_000)}", `);
  const dataset = (await lab.client.addDataset(content)).id;
  const run_id = (await use("start_run", { scenario_id: "retail", dataset })).run.id;
  const { response, more } = await use("call_tool", {
    run_id,
    name: "get_user_details",
    arguments: { user_id: user[0] },
  });
  const rest = await use("get_run", more[0].arguments);
  expect(response.result.output + rest.value).toBe(
    (await lab.client.getRun(run_id)).history.at(-1).response.result.output,
  );
});

it("gives a large trial set in pages", async () => {
  const { use, whole } = await connect();
  const trial_set_id = (await use("create_trial_set", { label: "large", scenario_id: "retail", trials: 500 })).trial_set
    .id;
  const { report } = await whole(await use("get_trial_set", { trial_set_id }));
  expect(report.missing).toHaveLength(report.planned);
  expect(JSON.stringify(report).length).toBeGreaterThan(50_000);
});

it("tells a client that looks for OAuth that its key is wrong", async () => {
  const authProvider = {
    redirectUrl: "http://127.0.0.1/callback",
    clientMetadata: { redirect_uris: ["http://127.0.0.1/callback"] },
    clientInformation() {},
    saveClientInformation() {},
    tokens() {},
  };
  const requestInit = { headers: { Authorization: `Bearer ${WRONG_KEY}` } };
  const transport = new StreamableHTTPClientTransport(new URL("/mcp", lab.host), { authProvider, requestInit });
  await expect(new Client({ name: "test", version: "1" }).connect(transport)).rejects.toThrow(
    "API key is missing, wrong",
  );
  expect((await fetch(`${lab.host}/.well-known/oauth-protected-resource/mcp`)).status).toBe(404);
});

it("gives no answers away until a run's trial set is complete", async () => {
  const { use } = await connect();
  const trial_set_id = (await use("create_trial_set", { label: "mine", trials: 2 })).trial_set.id;
  async function playNext() {
    const [slot] = (await use("get_trial_set", { trial_set_id })).report.missing;
    const run_id = (await use("start_run", { trial_set_id, ...slot })).run.id;
    expect((await use("evidence", { run_id })).integrity.status).toBe("active_unsealed");
    await use("abort", { run_id });
    return run_id;
  }
  const run_id = await playNext();
  const fork = (await lab.client.fork(run_id, 1)).run.id;
  await lab.client.abort(fork);
  const peeks = () =>
    Promise.all(
      [run_id, fork].flatMap((id) =>
        ["diagnosis", "evidence", "fork", "diff", "label", "add_reading"].map(
          async (name) =>
            (
              await use(name, {
                run_id: id,
                other_run_id: id,
                action_sequence: 1,
                undo: true,
                model: "m",
                candidates: [],
              })
            ).failed,
        ),
      ),
    );

  expect(await peeks()).toEqual(Array(12).fill("trial_set_incomplete"));
  expect(await use("get_trial_set", { trial_set_id })).not.toHaveProperty("report.causes");
  for (const name of ["find_runs", "list_run_filters"])
    expect((await use(name, { trial_set_id })).failed).toBe("trial_set_incomplete");
  const second = await playNext();
  const [cause] = (await use("list_run_filters", { trial_set_id })).cause;
  expect(cause).toEqual({ value: "gave_up", title: "Gives up", count: 2 });
  expect((await use("find_runs", { trial_set_id, cause: cause.value })).runs).toMatchObject([
    { run_id: second, summary: expect.any(String) },
    { run_id },
  ]);
  await use("rename_trial_set", { trial_set_id, label: "renamed" });
  expect((await use("list_trial_sets", {})).trial_sets[0]).toMatchObject({ id: trial_set_id, name: "renamed" });
  expect(await peeks()).toEqual(Array(12).fill(undefined));
  expect((await use("get_trial_set", { trial_set_id })).report.causes[0].count).toBe(2);
  expect(await use("label", { run_id, owner: "task" })).toMatchObject({
    decided_by: "person",
    cause: { owner: "task" },
  });
  expect((await use("replay", { run_id })).matches).toBe(true);
  expect((await use("compare", { trial_set_id, other_trial_set_id: trial_set_id })).comparison.difference).toBe(0);
});

it.each([
  ["observe", {}, "invalid_request", "run_id"],
  ["observe", { run_id: WRONG_KEY }, "invalid_request", "looks like a key"],
  ["observe", { run_id: "run_1" }, "run_not_found", "no such run"],
  ["start_run", { episode_kind: "third" }, "invalid_request", "episode_kind"],
])("answers %s with %j by a typed failure", async (name, given, failed, cause) => {
  expect(await (await connect()).use(name, given)).toEqual({ failed, text: expect.stringContaining(cause) });
});

it("types a wrong key, a proxy's page and a lab that is down, and repeats no key", async () => {
  const start = async (env) => (await connect("stdio", { ...lab.env, ...env })).use("start_run");
  const proxy = await listen(({ headers }) => ({ status: 500, body: `<html>${headers.authorization}</html>` }));
  const replies = [await start({ TAVERNBENCH_API_KEY: WRONG_KEY }), await start({ TAVERNBENCH_HOST: proxy.url })];
  proxy[Symbol.dispose]();
  replies.push(await start({ TAVERNBENCH_HOST: proxy.url }));
  expect(replies.map(({ failed }) => failed)).toEqual(["authentication_failed", "unexpected_reply", "lab_unreachable"]);
  expect(JSON.stringify(replies)).not.toMatch(/tb_[0-9a-f]{32}/);
});

it("turns away a request with no key, from another origin, or over the limit", async () => {
  const post = async (headers, padding = "") => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) + padding;
    const all = { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...headers };
    return (await fetch(`${lab.host}/mcp`, { method: "POST", headers: all, body })).status;
  };
  const Authorization = `Bearer ${lab.api_key}`;
  expect({
    withKey: await post({ Authorization }),
    noKey: await post({}),
    wrongKey: await post({ Authorization: `Bearer ${WRONG_KEY}` }),
    otherOrigin: await post({ Authorization, Origin: "https://elsewhere.example" }),
    overLimit: await post({ Authorization }, " ".repeat(300_000)),
  }).toEqual({ withKey: 200, noKey: 401, wrongKey: 401, otherOrigin: 403, overLimit: 413 });
});

it("starts the local lab when a tool needs it, also after it has stopped", async () => {
  const env = { TAVERNBENCH_HOME: join(box.folder, "own") };
  onTestFinished(() => box.run(["stop"], { env }));
  const { use } = await connect("stdio", env);
  const { run } = await use("start_run");
  expect((await box.run(["stop", "--json"], { env })).stdout).toContain("true");
  expect((await use("observe", { run_id: run.id })).response.ok).toBe(true);
});
