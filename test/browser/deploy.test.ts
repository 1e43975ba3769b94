import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { DeployError, deploy } from "../../scripts/deploy/steps.ts";
import { ROOT, sandbox } from "../support/command.ts";
import { launchChromium } from "./chromium.ts";
import { linesIn, pasteIn } from "./paste.ts";

const box = sandbox();
let dev;
afterAll(async () => {
  await dev?.stop();
  await box.dispose();
});

const STATE = ["--persist-to", join(box.folder, "state")];
const CONFIG = join(box.folder, "wrangler.toml");
// The project's own, less the build, which has been done.
writeFileSync(
  CONFIG,
  readFileSync(join(ROOT, "wrangler.toml"), "utf8")
    .replace(/\[build\][^[]*\[.*\]/, "")
    .replace(/^(main|directory|migrations_dir) = "/gm, `$&${ROOT}/`),
);
const d1 = (...args) =>
  execFileSync("wrangler", ["d1", ...args, "--local", "--config", CONFIG, ...STATE], { stdio: "pipe" });

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

async function startDev(port) {
  await dev?.stop();
  const child = spawn(
    "wrangler",
    ["dev", "--config", CONFIG, "--ip", "127.0.0.1", "--port", port, "--inspector-port", "0", ...STATE],
    { detached: true },
  );
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  dev = { stop: () => process.kill(-child.pid) && closed.then(() => (dev = null)) };
  await expect.poll(() => output, { timeout: 60_000 }).toContain("Ready on");
}

/** Pastes a deployed lab's own lines, from the login to a fork, on a machine that has the command and no key. */
async function pasteCommands(page, host) {
  const home = join(box.folder, "laptop");
  mkdirSync(join(home, ".local/bin"), { recursive: true });
  const launcher = `#!/bin/sh\nexec node "${ROOT}/dist/cli.js" "$@"`;
  writeFileSync(join(home, ".local/bin/tavernbench"), launcher, { mode: 0o755 });
  const paste = (line) => pasteIn(home, `${line} --json`, home);

  await page.goto(`${host}/runs`);
  await page.getByRole("region", { name: "No runs yet" }).waitFor();
  const [login, run] = await linesIn(page);
  expect(login).toBe(`TAVERNBENCH_HOST=${host} tavernbench login`);
  const loggedIn = paste(login);
  const { url, code } = JSON.parse((await once(loggedIn.child.stderr, "data"))[0]);
  await page.goto(url);
  await page.getByLabel("Code").fill(code);
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByRole("button", { name: "Approve" }).click();
  await loggedIn;

  const [{ run_id }] = JSON.parse(await paste(`${run} --trials 1`)).report.tasks[0].trials;
  await page.goto(`${host}/runs/${run_id}/actions/2`);
  await page.getByText("Fork from here").waitFor();
  const [fork] = await linesIn(page);
  expect(JSON.parse(await paste(fork)).runs).toMatchObject([{ fork_of: { run_id, action_sequence: 2 } }]);
}

it("installs a lab on wrangler dev, and leads its operator from the link to pasted commands and a verified run", {
  tags: ["long"],
  timeout: 180_000,
}, async () => {
  const port = await freePort();
  const host = `http://127.0.0.1:${port}`;
  const doctor = (key) =>
    box.run(["doctor"], { env: { TAVERNBENCH_HOST: host, ...(key && { TAVERNBENCH_API_KEY: key }) } });
  const platform = {
    hasDatabase: async () => false,
    upload: () => startDev(port).then(() => host),
    async migrate() {
      expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringContaining("not migrated") });
      await dev.stop();
      d1("migrations", "apply", "DB");
      await startDev(port);
    },
    async putSecret(name, value) {
      writeFileSync(join(box.folder, ".dev.vars"), `${name}=${value}`);
      await startDev(port);
    },
  };
  const said = await deploy(platform);
  expect((await doctor()).stdout).toContain("has no account yet");

  expect(said).toContain("Browser Integrity Check");
  expect((await fetch(`${host}/.well-known/oauth-authorization-server`)).status).toBe(404);
  expect((await (await fetch(`${host}/register`, { method: "POST" })).json()).error_description).toContain("API key");

  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(/http\S+#\w+/.exec(said)[0]);
    await page.getByLabel("Username").fill("operator");
    await page.getByLabel("New password").fill("a long enough password");
    await page.getByRole("button", { name: "Create account" }).click();
    await page.getByRole("link", { name: "Create an API key" }).waitFor();
    await pasteCommands(page, host);
    await page.getByRole("link", { name: "Account" }).click();
    await page.getByLabel("Label").fill("first");
    await page.getByRole("button", { name: "Create key" }).click();
    const [key] = /tb_\w+/.exec(await page.getByRole("region", { name: "New key" }).innerText());

    const [, concierge] = /npx tavernbench (.*)/.exec(said);
    const { stdout } = await box.run(concierge.split(" "), {
      env: { TAVERNBENCH_HOST: host, TAVERNBENCH_API_KEY: key },
    });
    expect(JSON.parse(stdout)).toMatchObject({ status: "ok", trace_verified_by_client: true });
    expect((await doctor(key)).code).toBe(0);
    expect((await doctor(`tb_${"0".repeat(32)}`)).stdout).toMatch(/PROBLEM key.*unknown or revoked/);

    for (const cron of ["* * * * *", "17 * * * *"])
      await fetch(`${host}/cdn-cgi/handler/scheduled?${new URLSearchParams({ cron })}`);
    await page.getByRole("link", { name: "Status" }).click();
    await page.getByRole("table").waitFor();
    expect(await page.getByRole("main").innerText()).toMatch(
      /Model tokens this month\s+0 of 0.*Hand-overs waiting\s+0.*of 8,000 MB.*repair.*done.*retention.*done/s,
    );
  } finally {
    await browser.close();
  }

  const steps = [];
  const upgrade = {
    hasDatabase: async () => true,
    migrate: async () => steps.push("migrate"),
    upload: async () => steps.push("upload") && host,
  };
  expect(await deploy(upgrade)).toMatch(/up to date.*five minutes/s);
  expect(steps).toEqual(["migrate", "upload"]);
  await dev.stop();
  await expect(deploy(upgrade, { healthWaitMs: 0 })).rejects.toThrow(DeployError);
});

it("gives wrangler its commands in order, and stops at a failure", async () => {
  const { host } = await box.serve();
  mkdirSync(join(box.folder, "bin"));
  const [standIn, calls] = [join(box.folder, "bin/wrangler"), join(box.folder, "calls")];
  writeFileSync(
    standIn,
    `#!/bin/sh
echo "$*" >> "$CALLS"
case "$*" in
  "$FAIL"*) exit 1 ;;
  "d1 list"*) echo "$DATABASES" ;;
  deploy) echo '{"type": "deploy", "targets": ["${host}", "schedule: * * * * *"]}' > "$WRANGLER_OUTPUT_FILE_PATH" ;;
esac`,
  );
  chmodSync(standIn, 0o755);
  async function run(DATABASES, FAIL = "nothing") {
    writeFileSync(calls, "");
    const env = { PATH: join(box.folder, "bin") + delimiter + process.env.PATH, CALLS: calls, DATABASES, FAIL };
    const { code } = await box.run([], { node: [process.execPath, "scripts/deploy/main.ts"], cwd: ROOT, env });
    return [code, ...readFileSync(calls, "utf8").trim().split("\n")];
  }
  const [list, migrate, ours] = ["d1 list --json", "d1 migrations apply DB --remote", '[{"name": "tavernbench"}]'];
  expect(await run('[{"name": "other"}]')).toEqual([0, list, "deploy", migrate]);
  expect(await run(ours)).toEqual([0, list, migrate, "deploy"]);
  expect(await run(ours, "d1 migrations")).toEqual([1, list, migrate]);
});
