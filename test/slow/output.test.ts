/** @module-tag long */
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ROOT, sandbox } from "../support/command.ts";

const box = sandbox();
const CLI = [process.execPath, join(ROOT, "dist/cli.js")];
const HOSTILE = "a\x1b]0;title\x07\x9b2J\x7f\u202eb\u2066c\rd";
const CONTROL = /(?!\n)[\p{Cc}\p{Bidi_Control}]/u;
let env;
let setId;
beforeAll(async () => {
  const lab = await box.serve();
  env = lab.env;
  const fields = { label: HOSTILE, scenario_id: "missing_apprentice", trials: 40 };
  setId = (await lab.client.createTrialSet({ ...fields, agent_metadata: { agent_name: HOSTILE } })).id;
});
afterAll(() => box.dispose());

/** Runs a shell script in which "$@" is the command with these arguments. */
const inShell = (script, args) => box.run(args, { env, node: ["sh", "-c", script, "sh", ...CLI] });

it.skipIf(!existsSync("/dev/full"))("says so and exits 1 when its output cannot be written", async () => {
  for (const args of [["report", setId, "--json"], ["report", setId], ["doctor"], ["--help"]]) {
    expect(await inShell('"$@" > /dev/full', args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Cannot write to standard output: the disk is full."),
    });
  }
});

it("says so when a file takes only the start of its output", async () => {
  expect(await inShell('ulimit -f 1; "$@" > part.json', ["report", setId, "--json"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Cannot write to standard output"),
  });
  const whole = await inShell('"$@" > whole.json && cat whole.json', ["report", setId, "--json"]);
  expect(JSON.parse(whole.stdout).trial_set.id).toBe(setId);
});

it("stays quiet when its reader has left", async () => {
  const { child, exited } = box.start(["report", setId, "--json"], { env });
  child.stdout.destroy();
  expect(await exited).toMatchObject({ code: 0, stderr: "" });
});

it.each(["text", "markdown", "csv", "junit", "json"])("prints no control character in a %s report", async (format) => {
  const { code, stdout } = await box.run(
    ["report", setId, ...(format === "json" ? ["--json"] : ["--format", format])],
    { env },
  );
  expect(code).toBe(0);
  expect(stdout).not.toMatch(CONTROL);
  if (format === "json") expect(JSON.parse(stdout).trial_set.label).toBe(HOSTILE);
});

it("keeps its own styles", async () => {
  const { stdout } = await box.run(["report", setId], { env: { ...env, NO_COLOR: undefined, FORCE_COLOR: "1" } });
  expect(stdout).toContain("\x1b[1m");
});

it("prints no control character in progress, an agent's output or an error", async () => {
  writeFileSync(join(box.folder, "hostile.txt"), HOSTILE);
  const agent = ["run", "--trials", "1", "--show-output", "--agent-command", "cat hostile.txt >&2"];
  for (const args of [agent, ["verify", HOSTILE], ["verify", HOSTILE, "--json"]]) {
    const { stdout, stderr } = await box.run(args, { env });
    expect(stderr).toContain("title");
    expect(stdout + stderr).not.toMatch(CONTROL);
  }
});

const inSmallHeap = (command) =>
  box.start(["run", "--trials", "1", "--show-output", "--json", "--agent-command", command], {
    env,
    node: [process.execPath, "--max-old-space-size=128", CLI[1]],
  });

it("shows the start of a 600 MB line", async () => {
  const { stdout, stderr } = await inSmallHeap("head -c 600000000 /dev/zero | tr '\\0' x").exited;
  expect(JSON.parse(stdout).report.scored).toBe(1);
  expect(stderr).toContain("xxx [the rest of this long line is left out]");
});

it("leaves out, and counts, what comes faster than standard error is read", async () => {
  const { child, exited } = inSmallHeap(`yes ${"x".repeat(1000)} | head -c 250000000`);
  child.stderr.pause();
  await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  child.stderr.resume();
  const { stdout, stderr } = await exited;
  expect(JSON.parse(stdout).report.scored).toBe(1);
  expect(stderr.slice(-1000)).toMatch(/Left out [\d,]+ lines of output/);
});
