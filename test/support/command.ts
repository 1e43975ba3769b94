import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { stopRunning } from "../../clients/cli/local/background.ts";
import { Client } from "../../sdk/index.ts";

export const ROOT = join(import.meta.dirname, "../..");
const CLI = join(ROOT, "dist/cli.js");

/** A temporary home for the built command, and all the processes started in it. */
export function sandbox() {
  // The space is on purpose.
  const folder = mkdtempSync(join(tmpdir(), "tavernbench test-"));
  const home = join(folder, "home");
  const children = [];

  function start(args, { env = {}, node = [process.execPath, CLI], cwd = folder } = {}) {
    const { TAVERNBENCH_HOST, TAVERNBENCH_API_KEY, FORCE_COLOR, ...inherited } = process.env;
    const child = spawn(node[0], [...node.slice(1), ...args], {
      cwd,
      env: { ...inherited, TAVERNBENCH_HOME: home, ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"])
      child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
    const exited = once(child, "close").then(([code]) => ({ code, ...output }));
    children.push({ child, exited });
    return { child, exited };
  }

  function run(args, { input = "", ...options } = {}) {
    const { child, exited } = start(args, options);
    child.stdin.end(input);
    return exited;
  }

  async function serve(port = 0, options = {}) {
    const { child, exited } = start(["serve", "--json", "--port", String(port)], options);
    const failed = exited.then(({ stderr }) => Promise.reject(new Error(`serve exited: ${stderr}`)));
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
    const ready = JSON.parse(line);
    const env = { TAVERNBENCH_HOST: ready.host, TAVERNBENCH_API_KEY: ready.api_key };
    return { ...ready, child, exited, env, port: Number(new URL(ready.host).port), client: Client.fromEnv(env) };
  }

  async function dispose() {
    for (const { child } of children) child.kill();
    await Promise.all(children.map(({ exited }) => exited));
    await stopRunning(home);
    rmSync(folder, { recursive: true, force: true });
  }

  return { folder, home, start, run, serve, dispose };
}

/** The workerd processes under a process. */
export function workerdsOf(pid) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,comm="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/));
  const below = (parent) => rows.filter(([, ppid]) => ppid === parent).flatMap((row) => [row, ...below(row[0])]);
  return below(String(pid))
    .filter((row) => row.at(-1).endsWith("workerd"))
    .map(([id]) => Number(id));
}

/** A zombie has ended, and only waits for a parent to notice. */
export function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}

/** Opens the D1 file of a lab that is not running. */
export function openStoredDatabase(home) {
  const storage = join(home, "storage");
  const file = readdirSync(storage, { recursive: true }).find((name) => /^d1.*[0-9a-f]{64}\.sqlite$/.test(name));
  return new DatabaseSync(join(storage, file));
}

export async function playMoves(client, moves, fields = {}) {
  const { run } = await client.startRun({ scenario_id: "missing_apprentice", ...fields });
  for (const move of moves) await client.act(run.id, move);
  return run.id;
}
