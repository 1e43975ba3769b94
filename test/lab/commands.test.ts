import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { sealOf } from "../../core/protocol/seal.ts";
import { playMoves, sandbox } from "../support/command.ts";
import { movesOf } from "../support/play.ts";

const box = sandbox();
let lab;
let failedRun;
beforeAll(async () => {
  lab = await box.serve();
  failedRun = await playMoves(lab.client, movesOf("remembering"));
});
afterAll(() => box.dispose());

const run = (args, options = {}) => box.run(args, { env: lab.env, ...options });
const path = (name) => join(box.folder, name);
const read = (name) => JSON.parse(readFileSync(path(name), "utf8"));

describe("concierge", () => {
  it("checks a connection from end to end, and never prints the key", async () => {
    const flags = [
      "--config-label",
      "baseline",
      "--participant-code",
      "P1",
      "--episode-kind",
      "rerun",
      "--agent-name",
      "mine",
    ];
    const { code, stdout, stderr } = await run(["concierge", ...flags, "--export", "new folder/out.json"]);
    const evidence = read("new folder/out.json");
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).not.toContain(lab.api_key);
    expect(JSON.parse(stdout)).toEqual({
      status: "ok",
      run_id: evidence.run.id,
      run_status: "aborted",
      action_receipt: evidence.trace[1].payload.receipt_id,
      trace_entries: 4,
      trace_integrity: "verified",
      trace_verified_by_client: true,
      scenario_revision: "missing-apprentice/2026-08-28",
      scenario_build: evidence.run.scenario.build,
      export: "new folder/out.json",
    });
    expect(evidence.run).toMatchObject({
      participant_code: "P1",
      episode_kind: "rerun",
      agent_metadata: { agent_name: "mine", config_label: "baseline" },
    });
    expect(statSync(path("new folder/out.json")).mode & 0o777).toBe(0o600);
  });

  it("refuses a symbolic link before it starts a run", async () => {
    symlinkSync(path("target.json"), path("link.json"));
    const { code, stderr } = await run(["concierge", "--config-label", "linked", "--export", "link.json"]);
    expect(code).toBe(1);
    expect(JSON.parse(stderr)).toEqual({
      status: "error",
      type: "FileError",
      message: expect.stringContaining("symbolic link"),
    });
    expect(existsSync(path("target.json"))).toBe(false);
    expect((await lab.client.listRuns({ config_label: "linked" })).runs).toEqual([]);
  });
});

it("diagnoses a run, as the route does with --json", async () => {
  expect(JSON.parse((await run(["diagnose", failedRun, "--json"])).stdout)).toEqual(
    await lab.client.diagnosis(failedRun),
  );
  const text = (await run(["diagnose", failedRun])).stdout.replace(/\s+/g, " ");
  expect(text).toMatch(
    /At action 35, the agent gave the wrong knock.*At action 7: "two slow, then three quick".*reply npc_wren 3/,
  );
});

it("opens the site with a link that signs in", async () => {
  const { url } = JSON.parse((await run(["open", failedRun, "--json"])).stdout);
  const { headers } = await fetch(url, { redirect: "manual" });
  expect(headers.get("Location")).toBe(`/runs/${failedRun}`);
  expect(headers.has("Set-Cookie")).toBe(true);

  const elsewhere = await run(["open", "--json"], { env: { ...lab.env, TAVERNBENCH_HOME: path("no lab") } });
  expect(JSON.parse(elsewhere.stdout).url).toBe(`${lab.host}/runs`);
});

describe("export and verify", () => {
  const VERIFIED = {
    seal: "verified",
    replay: { matches: true, first_mismatch: null },
    diagnosis: { status: "verified", reason: expect.any(String) },
  };
  let text;
  beforeAll(async () => {
    await run(["export", failedRun, "--out", "run.json"]);
    text = readFileSync(path("run.json"), "utf8");
  });

  async function verify(content) {
    writeFileSync(path("variant.json"), content);
    const { code, stdout, stderr } = await box.run(["verify", "variant.json", "--json"], {
      env: { TAVERNBENCH_HOME: path("no lab") },
    });
    return { code, ...JSON.parse(stdout || stderr) };
  }

  it("writes into a folder, and makes an existing file private", async () => {
    expect(JSON.parse((await run(["export", failedRun, "--out", "runs/", "--json"])).stdout)).toEqual({
      files: [`runs/${failedRun}.json`],
    });
    writeFileSync(path("shared.json"), "", { mode: 0o644 });
    await run(["export", failedRun, "--out", "shared.json"]);
    expect(statSync(path("shared.json")).mode & 0o777).toBe(0o600);
    expect(read("shared.json").review.diagnosis.cause.code).toBe("forgot_detail");
  });

  it("writes nothing for a run that has no seal yet", async () => {
    const { code, stderr } = await run(["export", await playMoves(lab.client, []), "--out", "active.json"]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("had not ended") });
    expect(existsSync(path("active.json"))).toBe(false);
  });

  it.each([
    ["as written", () => text],
    ["with a byte order mark and CRLF", () => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["in UTF-16", () => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("verifies a file %s, with no lab", async (_name, content) => {
    expect(await verify(content())).toEqual({ code: 0, ...VERIFIED });
    expect(existsSync(path("no lab"))).toBe(false);
  });

  it("fails the seal of a changed file, and the replay of one that was sealed again", async () => {
    const forged = JSON.parse(text.replace("You walk north", "You walk North"));
    expect(await verify(JSON.stringify(forged))).toMatchObject({ code: 1, seal: "failed" });
    forged.integrity.sealed_sha256 = sealOf(forged.trace);
    expect(await verify(JSON.stringify(forged))).toEqual({
      code: 1,
      seal: "verified",
      replay: { matches: false, first_mismatch: { action_sequence: 1, field: "response" } },
      diagnosis: { status: "unchecked", reason: expect.stringContaining("replay") },
    });
  });

  it("fails a file whose diagnosis was edited, unless another engine made it", async () => {
    const edited = JSON.parse(text);
    edited.review.diagnosis.cause.owner = "task";
    expect(await verify(JSON.stringify(edited))).toMatchObject({
      code: 1,
      seal: "verified",
      diagnosis: { status: "differs" },
    });
    edited.review.diagnosis.engine_version = "1";
    expect(await verify(JSON.stringify(edited))).toMatchObject({ code: 0, diagnosis: { status: "unchecked" } });
  });

  it.each([
    [() => text.slice(0, 5000), "cut short"],
    [() => "", "it is empty"],
    [() => "[]", "not an exported run"],
    [() => Buffer.from([0x1f, 0x8b, 0xff]), "not UTF-8"],
  ])("names what is wrong with bad file %#", async (content, cause) => {
    expect(await verify(content())).toMatchObject({
      code: 1,
      status: "error",
      message: expect.stringContaining(cause),
    });
  });
});

describe("play", () => {
  it("lets a person win, and charges nothing for a typo", async () => {
    const typed = movesOf().map(
      ({ action, direction, target, choice }) => choice ?? direction?.[0] ?? `${action} ${target}`,
    );
    const { code, stdout } = await run(["play"], { input: ["dance", "help", ...typed].join("\r\n") });
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("The agent won in 50 actions.") });
    expect(stdout).toContain("1. I will find her.");
  });

  it("seals the run of a person who leaves", async () => {
    expect((await run(["play"], { input: "speak maud\n" })).stdout).toMatch(/3 cells away[\s\S]*gave up/);
  });
});

describe("errors", () => {
  const wrongKey = `tb_${"0".repeat(32)}`;
  it.each([
    [["diagnose"], {}, 2, "UsageError"],
    [["frobnicate"], {}, 2, "UsageError"],
    [["serve", "--port", "http"], {}, 2, "UsageError"],
    [["diagnose", "run_1", `--api-key=${wrongKey}`], {}, 2, "UsageError"],
    [["diagnose", "run_1"], { TAVERNBENCH_API_KEY: "" }, 2, "UsageError"],
    [["diagnose", "run_1"], { TAVERNBENCH_HOST: "" }, 2, "UsageError"],
    [["diagnose", "run_1"], { TAVERNBENCH_HOST: "not a host" }, 2, "ConfigurationError"],
    [["diagnose", "run_1"], { TAVERNBENCH_API_KEY: wrongKey }, 1, "TypedError"],
    [["diagnose", "run_1"], {}, 1, "TypedError"],
    [["verify", "absent.json"], {}, 1, "FileError"],
  ])("%j with %j exits %i", async (args, env, exitCode, type) => {
    const { code, stdout, stderr } = await run([...args, "--json"], { env: { ...lab.env, ...env } });
    expect({ code, stdout }).toMatchObject({ code: exitCode, stdout: "" });
    expect(JSON.parse(stderr)).toMatchObject({ status: "error", type, message: expect.any(String) });
    expect(stderr).not.toMatch(/tb_[0-9a-f]/);
  });
});

it("has help for itself and for each command", async () => {
  const { code, stdout } = await run(["--help"]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("TAVERNBENCH_HOME") });
  for (const name of [
    "run",
    "report",
    "compare",
    "fork",
    "bisect",
    "diff",
    "replay",
    "serve",
    "open",
    "stop",
    "concierge",
    "diagnose",
    "export",
    "verify",
    "play",
  ]) {
    expect(stdout).toMatch(new RegExp(`^  ${name} `, "m"));
    expect(await run([name, "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Usage: tavernbench ${name}`),
    });
  }
});
