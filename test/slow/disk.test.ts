/** @module-tag long */
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { pathsIn } from "../../clients/cli/local/folder.ts";
import { playMoves, ROOT, sandbox } from "../support/command.ts";

let box;
beforeEach(() => {
  box = sandbox();
});
afterEach(() => box.dispose());

const OBSERVE = { action: "observe" };
const objectFiles = () => readdirSync(pathsIn(box.home).objects).filter((name) => /^[0-9a-f]{64}\.sqlite$/.test(name));

it.each(["SIGTERM", "SIGKILL"])("keeps the files of active runs alone, after %s", async (signal) => {
  const lab = await box.serve();
  const [active, ended, deleted] = await Promise.all([1, 2, 3].map(() => playMoves(lab.client, [OBSERVE])));
  for (const id of [ended, deleted]) await lab.client.abort(id);
  await lab.client.deleteRun(deleted);
  expect(objectFiles()).toHaveLength(3);
  const damaged = `${"0".repeat(64)}.sqlite`;
  writeFileSync(join(pathsIn(box.home).objects, damaged), "This is not a database.");
  lab.child.kill(signal);
  await lab.exited;
  if (signal === "SIGTERM") expect(objectFiles()).toHaveLength(2);

  const { client } = await box.serve();
  expect(objectFiles().sort()).toEqual([damaged, expect.any(String)]);
  expect((await client.act(active, OBSERVE)).action_sequence).toBe(2);
  expect((await client.export(ended)).integrity.status).toBe("verified");
});

// A private mount gives the test a small disk of its own, with no need for root.
const canMount = spawnSync("unshare", ["-Urm", "true"]).status === 0;

it.skipIf(!canMount)("names a full disk, and goes on once there is room", async () => {
  mkdirSync(join(box.folder, "disk"));
  const script = String.raw`
    mount -t tmpfs -o size=40m none disk || exit
    export TAVERNBENCH_HOME="$PWD/disk/home"
    step() { printf '%s: ' "$1"; shift; { "$NODE" "$CLI" "$@" --json; echo "exit $?"; } 2>&1 | tr '\n' ' '; echo; }
    fill() { cat /dev/zero >> disk/filler; }
    step first run --agent oracle --trials 1
    fill
    step run run --agent oracle --trials 1
    step doctor doctor
    (
      export TAVERNBENCH_HOST=$(grep -o 'http://[0-9.:]*' disk/home/running.json) TAVERNBENCH_API_KEY=$(cat disk/home/api-key)
      step named doctor
    )
    rm disk/filler
    step freed run --agent oracle --trials 1
    step stop stop
    fill
    step start run --agent oracle --trials 1
    step serve serve --port 0 --idle-minutes 0.01
    rm disk/filler
    step stop stop`;
  const env = { NODE: process.execPath, CLI: join(ROOT, "dist/cli.js") };
  const { stdout } = await box.run([], { node: ["unshare", "-Urm", "sh", "-c", script], env });
  const steps = Object.fromEntries(stdout.split("\n").map((line) => [line.split(":")[0], line]));
  const named = expect.stringMatching(/The disk that holds the local lab's data.* full.*exit 1/);
  const done = expect.stringContaining("exit 0");
  expect(steps).toMatchObject({
    first: done,
    run: named,
    doctor: named,
    named,
    freed: done,
    start: named,
    serve: named,
  });
});
