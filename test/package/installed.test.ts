/** @module-tag long */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, expect, it } from "vitest";
import PACKAGE from "../../package.json" with { type: "json" };
import { ROOT, sandbox } from "../support/command.ts";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

const box = sandbox();
afterAll(() => box.dispose());

const sh = (cwd, file, args, env = {}) =>
  execFileSync(file, args, { cwd, encoding: "utf8", stdio: "pipe", env: { ...process.env, ...env } });

function project(name) {
  const cwd = join(box.folder, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  return cwd;
}

async function expectToWork(command, cwd) {
  const lab = await box.serve(0, { node: [command], cwd });
  const html = await (await fetch(`${lab.host}/runs`)).text();
  const script = await fetch(new URL(/src="([^"]+)"/.exec(html)[1], lab.host));
  expect(script.headers.get("Content-Type")).toContain("javascript");

  using model = await provider(WIRES.chat, () => ({ text: "Hello." }), { key: null });
  writeFileSync(join(cwd, "quitter.ts"), "export default { act: (): null => null };");
  for (const agent of ["flaky", "./quitter.ts", `act --model m --base-url ${model.url} --max-actions 1`]) {
    const args = `run --scenario missing_apprentice --trials 2 --json --agent ${agent}`.split(" ");
    const { stdout, stderr } = await box.run(args, { node: [command], cwd });
    expect(JSON.parse(stdout || "{}").report?.complete, stderr).toBe(true);
  }
  const report = await box.run("run --agent flaky --trials 1 --format html".split(" "), { node: [command], cwd });
  expect(report.stdout, report.stderr).toMatch(/^<!doctype html>.*DecompressionStream.*id="contents">H4sI/s);
  lab.child.kill();
  await lab.exited;
}

it("works from npm pack, and gives a project the SDK with its types", async () => {
  const cwd = project("packed");
  sh(ROOT, "npm", ["pack", "--pack-destination", cwd]);
  sh(cwd, "npm", ["install", "--no-audit", `./tavernbench-${PACKAGE.version}.tgz`]);
  await expectToWork(join(cwd, "node_modules/.bin/tavernbench"), cwd);

  writeFileSync(
    join(cwd, "uses.ts"),
    `import { type Agent, Client } from "tavernbench";
    const client = new Client({ host: "https://lab.example.com", apiKey: "tb_${"0".repeat(32)}" });
    export const agent: Agent = { act: ({ observation }) => (observation.actions_left > 1 ? { action: "observe" } : null) };
    export const typed = async (): Promise<number> => (await client.act("run", { action: "flee" })).action_sequence;
    // @ts-expect-error An action has a name.
    export const wrong: Agent = { act: () => ({ target: "npc_barkeep" }) };
    console.log(client.host);`,
  );
  sh(cwd, "tsc", ["--strict", "--module", "nodenext", "uses.ts"]);
  expect(sh(cwd, process.execPath, ["uses.js"])).toBe("https://lab.example.com\n");
});

it("works from a git URL", async () => {
  const repository = join(box.folder, "repository");
  for (const file of sh(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  }
  for (const args of ["init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"]) {
    sh(repository, "git", args.split(" "));
  }
  const cwd = project("cloned");
  sh(cwd, "npm", ["install", "--no-audit", `git+${pathToFileURL(repository)}`]);
  await expectToWork(join(cwd, "node_modules/.bin/tavernbench"), cwd);
});

it("is installed by install.sh, twice, into a home with spaces and a quote", async () => {
  const HOME = project("Pat's $home");
  const env = { HOME, npm_config_cache: join(homedir(), ".npm"), npm_config_userconfig: join(homedir(), ".npmrc") };
  const kept = join(HOME, ".tavernbench/api-key");
  sh(HOME, join(ROOT, "install.sh"), [], env);
  writeFileSync(kept, "kept");
  const printed = sh(HOME, join(ROOT, "install.sh"), ["--mcp"], env);
  expect(readdirSync(join(HOME, ".tavernbench"))).toEqual([".venv", "api-key", "app", "mcp"]);
  expect(readFileSync(kept, "utf8")).toBe("kept");
  await expectToWork(join(HOME, ".local/bin/tavernbench"), HOME);

  const server = JSON.parse(/^\{.*^\}/ms.exec(printed)[0]).mcpServers.tavernbench;
  expect(server).toEqual({
    command: join(HOME, ".tavernbench/.venv/bin/python"),
    args: [join(HOME, ".tavernbench/mcp/server.py")],
  });
  expect(sh(HOME, server.command, ["-c", "import tavernbench; print(tavernbench.__version__)"]).trim()).toBe(
    PACKAGE.version,
  );

  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ ...server, env: { HOME, PATH: "/nowhere", TAVERNBENCH_HOME: box.home } }),
  );
  const { content } = await client.callTool({ name: "tavernbench_start_run" });
  await client.close();
  expect(JSON.parse(content[0].text).run.status).toBe("active");
});
