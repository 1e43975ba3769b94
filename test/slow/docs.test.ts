import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { SERVICE_FAILURES } from "../../core/protocol/failure.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { playMoves, ROOT, sandbox } from "../support/command.ts";
import { call, MODEL_KEY, provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";
import { calls, says } from "../support/service.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const page = (name) => readFileSync(join(ROOT, name), "utf8");
const example = (name, marker) =>
  page(name)
    .split(/^```.*\n/m)
    .find((text, index) => index % 2 && text.includes(marker));

it("runs the README's shell example", async () => {
  const script = example("README.md", "curl").replace("npx tavernbench", '"$NODE" "$CLI"');
  const env = { ...lab.env, NODE: process.execPath, CLI: join(ROOT, "dist/cli.js"), no_proxy: "127.0.0.1" };
  const { code, stdout } = await box.run([script], { node: ["sh", "-ec"], env });
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("After action 1, the agent gave up") });
});

it("runs the SDK's example", async () => {
  const { code, stdout } = await box.run([example("docs/sdk.md", "import")], {
    node: [process.execPath, "--input-type=module", "--eval"],
    env: lab.env,
    cwd: ROOT,
  });
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringMatching(/observe, inventory[\s\S]*3 cells away[\s\S]*gave up/),
  });
});

/** Runs a page's commands where `tavernbench` is the built command, after saving each example that starts with its name. */
function follow(name, script, env = {}) {
  for (const [, text, file] of page(name).matchAll(/^```\w+\n((?:#|\/\/) (\w[\w-]*\.\w+)\n.*?)^```/gms)) {
    writeFileSync(join(box.folder, file), text);
  }
  const paths = { NODE: process.execPath, CLI: join(ROOT, "dist/cli.js"), PYTHONPATH: join(ROOT, "clients/python") };
  return box.run([`tavernbench() { "$NODE" "$CLI" "$@"; }\n${script}`], {
    node: ["sh", "-ec"],
    env: { ...lab.env, ...paths, no_proxy: "127.0.0.1", ...env },
  });
}

it.each([
  ["docs/own-code.md", "--agent ./greeter.py", "0 of 1 trial"],
  ["docs/own-code.md", "--agent ./my-agent.ts", "2 × gave_up"],
  ["docs/own-code.md", "--agent-command", "2 × gave_up"],
  ["docs/python.md", "--agent-command", "2 × refused_actions"],
])("runs the example in %s of %s", async (name, marker, cause) => {
  expect(await follow(name, example(name, marker))).toMatchObject({ code: 0, stdout: expect.stringContaining(cause) });
});

it("follows the tutorial from init to a fixed agent", { tags: ["long"] }, async () => {
  const steps = ["tavernbench init", "> before.json", "--baseline"].map((marker) =>
    example("docs/own-domain.md", marker),
  );
  const { code, stdout } = await follow("docs/own-domain.md", steps.join(""));
  const flat = (text) => text.replace(/\s+/g, " ").replace(/run_\w+/g, "");
  expect(flat(stdout)).toContain(flat(example("docs/own-domain.md", "×")));
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringMatching(/no problems.*6 of 12 trials.*12 of 12 trials.*is better/s),
  });
});

it("runs the example of a rule", async () => {
  const { stdout } = await follow("docs/rules.md", example("docs/rules.md", "--rules"));
  expect(stdout).toMatch(/gave_advice is not_checked.*Gate: failed \(policy\)/s);
});

it("runs the Python example of a trial set", async () => {
  const { stdout } = await follow("docs/python.md", "python3 trials.py; tavernbench verify evidence.json --json");
  expect(stdout).toMatch(/gave up.*\n.*gave up.*\n\{"seal":"verified"/);
});

it("runs the Python chat loop, whose model sees the whole conversation in a fork too", async () => {
  const cancel = call("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
  using server = await provider(
    WIRES.chat,
    ({ results }) => (results ? { text: "Done." } : { calls: [call("fly", "{}"), cancel] }),
    { key: null },
  );
  const env = { MODEL_URL: server.url + WIRES.chat.path };
  const { stdout } = await follow("docs/python.md", example("docs/python.md", "--agent ./chat.py"), env);
  expect(stdout).toMatch(/2 of 2 trials passed.*\d000\s+tokens\s+in/s);

  const moves = [
    says("Which order?"),
    calls("get_order_details", { order_id: "#W0" }),
    calls(cancel.name, cancel.json),
  ];
  const id = await playMoves(lab.client, moves, { scenario_id: "retail", task_id: "0" });
  await lab.client.abort(id);
  const { briefing, history } = await lab.client.getRun(id);
  server.asked.length = 0;
  const fork = `tavernbench fork ${id} --at 6 --trials 1 --agent ./chat.py`;
  await follow("docs/python.md", fork, env);
  expect(server.asked[0].history).toMatchObject([
    { role: "system", text: briefing.instructions },
    { role: "user", text: history[0].request.content },
    { role: "assistant", text: "Which order?" },
    { role: "user", text: history[2].request.content },
    { role: "assistant", name: "get_order_details", text: { order_id: "#W0" } },
    { role: "tool", text: "Error: order not found" },
    { role: "assistant", name: cancel.name, text: JSON.parse(cancel.json) },
    { role: "tool", text: expect.stringContaining('"status": "cancelled"') },
  ]);
});

it("runs the examples of a hosted and a local model", async () => {
  const script = ({ results }) => (results < 2 ? { text: "Hello." } : WIRES.chat.errors.overflow);
  using server = await provider(WIRES.chat, script);
  const commands = example("docs/models.md", "--model").replace("http://localhost:11434", server.url);
  const env = { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: MODEL_KEY, TAVERNBENCH_MODEL_API_KEY: MODEL_KEY };
  const { stdout } = await follow("docs/models.md", commands, env);
  expect(stdout).toMatch(/4 × no_tool_call.*\$0\.0280.*2 × no_tool_call.*unknown\s+cost/s);
});

it("runs the example of a deployed agent", async () => {
  const source = example("docs/agent-url.md", "createServer").replace(
    /3000, (".*")/,
    "0, $1, function () { console.log(this.address().port); }",
  );
  const { child } = box.start([source], { node: [process.execPath, "--input-type=module", "--eval"], cwd: ROOT });
  const [port] = await once(child.stdout, "data");
  const command = example("docs/agent-url.md", "--task-ids").replace("3000", String(port).trim());
  const { stdout } = await follow("docs/agent-url.md", command).finally(() => child.kill());
  expect(stdout).toContain("2 of 2 trials passed");
});

it("runs the MCP example", async () => {
  const node = [process.execPath, "--input-type=module", "--eval"];
  const { stdout } = await box.run([example("docs/mcp.md", "tavernbench_start_run")], {
    node,
    env: lab.env,
    cwd: ROOT,
  });
  expect(stdout).toContain("After action 1, the agent gave up");
});

it("runs the example of a trial set", async () => {
  const node = [process.execPath, "--input-type=module", "--eval"];
  const { stdout } = await box.run([example("docs/trial-sets.md", "import")], { node, env: lab.env, cwd: ROOT });
  expect((await lab.client.getTrialSet(/set_\w+/.exec(stdout)[0])).report).toMatchObject({ scored: 2, complete: true });
});

it("runs the CI workflow's commands on an empty lab, and keeps the files when the gate fails", {
  tags: ["long"],
}, async () => {
  const shell = (script, home) => {
    const env = { TAVERNBENCH_HOME: join(box.folder, home), NODE: process.execPath, CLI: join(ROOT, "dist/cli.js") };
    const stopping = `trap '"$NODE" "$CLI" stop' EXIT; ${script.replace("npx tavernbench", '"$NODE" "$CLI"')}`;
    return box.run([stopping], { node: ["sh", "-ec"], env });
  };
  expect((await shell(example("docs/ci.md", "> baseline.json"), "laptop")).code).toBe(0);

  const [, folded] = /run: >-\n((?: {10}.*\n)+)/.exec(example("docs/ci.md", "jobs:"));
  const step = folded.trim().replace(/\s+/g, " ");
  expect(await shell(step, "first job")).toMatchObject({ code: 0, stdout: expect.stringContaining("Gate: passed") });
  const broken = await shell(`rm -r results; ${step} --slip-rate 1`, "second job");
  expect(broken).toMatchObject({ code: 1, stdout: expect.stringContaining("Gate: failed (score)") });
  expect(readFileSync(join(box.folder, "results/junit.xml"), "utf8")).toContain('failures="20"');
  expect(readdirSync(join(box.folder, "results/failed"))).toHaveLength(20);
});

it("documents every route and every failure of the service", () => {
  const names = [
    ...Object.keys(SERVICE_FAILURES),
    ...Object.values(ROUTES).map(({ path }) => path.replace(/^\/api\/v1\/[\w-]+(?=\/)/, "")),
  ];
  expect(names.filter((name) => !(page("docs/protocol.md") + page("docs/study.md")).includes(name))).toEqual([]);
});
