/** @module-tag long */
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { Client } from "../../sdk/index.ts";
import { isAlive, playMoves, ROOT, sandbox, workerdsOf } from "../support/command.ts";
import { movesOf } from "../support/play.ts";

let box;
beforeEach(() => {
  box = sandbox();
});
afterEach(() => box.dispose());

const get = (url, headers = {}) => fetch(url, { redirect: "manual", headers });

it.each(["SIGTERM", "SIGINT"])(
  "starts empty, stops on %s with no workerd left, and comes back with its key and runs",
  async (signal) => {
    const lab = await box.serve();
    expect((await lab.client.listRuns()).runs).toEqual([]);
    expect(statSync(join(box.home, "api-key")).mode & 0o777).toBe(0o600);
    const runId = await playMoves(lab.client, movesOf("preparing"));
    const workerds = workerdsOf(lab.child.pid);
    lab.child.kill(signal);
    const { code, stdout, stderr } = await lab.exited;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout.trim().split("\n")).toHaveLength(1);
    expect(workerds.map(isAlive)).toEqual([false]);

    const again = await box.serve();
    expect(again.api_key).toBe(lab.api_key);
    expect((await again.client.export(runId)).run.outcome.reason).toBe("player_died");
  },
);

// What scripts/tavernbench.js does on a Node that is too old, with this Node in both places.
const LAUNCHER = [
  process.execPath,
  "--input-type=module",
  "--eval",
  `import { run } from ${JSON.stringify(join(ROOT, "scripts/launcher/launch.js"))};
   run(process.execPath, process.execPath, process.argv.slice(1), { tether: true });`,
  join(ROOT, "dist/cli.js"),
];

it.each([
  ["serve", {}],
  ["its launcher", { node: LAUNCHER }],
])("keeps every acknowledged action when %s gets SIGKILL in mid-run, and goes on", async (_name, options) => {
  const lab = await box.serve(0, options);
  const moves = movesOf();
  const runId = await playMoves(lab.client, moves.slice(0, 20));
  const workerds = workerdsOf(lab.child.pid);

  // The client is left to retry its action through the outage, under one idempotency key.
  const patient = Client.fromEnv(lab.env, { retries: 8 });
  const inFlight = patient.act(runId, moves[20]);
  lab.child.kill("SIGKILL");
  await box.serve(lab.port);
  expect(workerds.map(isAlive)).toEqual([false]);
  expect((await inFlight).action_sequence).toBe(21);

  for (const move of moves.slice(21)) await patient.act(runId, move);
  expect((await patient.export(runId)).run).toMatchObject({ status: "completed", action_count: 50 });
});

it("says so plainly when the port is busy, or the folder is in use or is no folder", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  await once(other, "listening");
  const { port } = other.address();
  const busy = await box.run(["serve", "--port", String(port)]);
  other.close();
  expect(busy).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(new RegExp(`^tavernbench: Port ${port} is already in use.*\n$`)),
  });

  const lab = await box.serve();
  const inUse = await box.run(["serve", "--port", "0", "--json"]);
  expect(inUse.code).toBe(1);
  expect(JSON.parse(inUse.stderr).message).toContain(`already in use by the lab at ${lab.host}`);
  expect(await lab.client.listScenarios()).toHaveLength(4);

  writeFileSync(join(box.folder, "file"), "");
  expect(await box.run(["serve", "--data", "file"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is not a folder"),
  });
});

it("signs the owner in by a link that works once, and that only the command can make", async () => {
  const lab = await box.serve();
  await fetch(lab.sign_in_url, { method: "HEAD" });
  const first = await get(lab.sign_in_url);
  const Cookie = first.headers.get("Set-Cookie").split(";")[0];
  expect(first.status).toBe(302);
  expect(first.headers.get("Location")).toBe("/runs");
  expect((await (await get(`${lab.host}/api/v1/session`, { Cookie })).json()).account.username).toBe("owner");

  const [stranger, owner] = [await get(lab.sign_in_url), await get(lab.sign_in_url, { Cookie })];
  expect([stranger, owner].map(({ status, headers }) => [status, headers.get("Set-Cookie")])).toEqual([
    [401, null],
    [302, null],
  ]);
  const minted = await fetch(`${lab.host}/local/control/link`, {
    method: "POST",
    body: '{"path": "/"}',
    headers: { Authorization: `Bearer ${lab.api_key}` },
  });
  expect(minted.status).toBe(401);
});

it("serves the site under a strict policy, and never in place of an API error", async () => {
  const { host } = await box.serve();
  const navigate = { "Sec-Fetch-Mode": "navigate", Accept: "text/html" };
  const page = await get(`${host}/runs/run_1/actions/2`, navigate);
  expect(page.status).toBe(200);
  expect(page.headers.get("Content-Security-Policy")).toContain("script-src 'self';");
  for (const path of ["/api", "/api/nothing", "/health/nothing", "/.well-known/openid-configuration"]) {
    expect((await (await get(host + path, navigate)).json()).error.code).toBe("route_not_found");
  }
});

it("is started in the background by commands that need it, once, until stop", async () => {
  const concierge = (name) => box.run(["concierge", "--config-label", "c", "--export", name]);
  const results = await Promise.all([concierge("a.json"), concierge("b.json")]);
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(
    Array(2).fill([0, expect.stringContaining("Started the local lab")]),
  );
  expect((await concierge("c.json")).stderr).toBe("");

  const { pid } = JSON.parse(readFileSync(join(box.home, "running.json"), "utf8"));
  const workerds = workerdsOf(pid);
  expect(readFileSync(join(box.home, "lab.log"), "utf8")).not.toContain("tb_");
  expect(await box.run(["stop", "--json"])).toMatchObject({ code: 0, stdout: '{"stopped":true}\n' });
  expect(workerds.map(isAlive)).toEqual([false]);
  expect(await box.run(["stop"])).toMatchObject({ code: 0, stdout: "The local lab is not running.\n" });
});

it("stops by itself when it has been idle", async () => {
  expect(await box.run(["serve", "--port", "0", "--idle-minutes", "0.01"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("export TAVERNBENCH_HOST="),
  });
});

it("makes a new local key once the owner has revoked the old one", async () => {
  const lab = await box.serve();
  const Cookie = (await get(lab.sign_in_url)).headers.get("Set-Cookie").split(";")[0];
  const api = async (path, init = {}) =>
    (await fetch(`${lab.host}/api/v1/${path}`, { ...init, headers: { Cookie, ...init.headers } })).json();
  const [{ csrf_token }, { keys }] = [await api("session"), await api("keys")];
  await api(`keys/${keys[0].id}`, { method: "DELETE", headers: { "X-CSRF-Token": csrf_token } });

  expect((await box.run(["concierge", "--config-label", "c", "--export", "a.json"])).code).toBe(0);
  await expect(lab.client.listRuns()).rejects.toMatchObject({ status: 401 });
});
