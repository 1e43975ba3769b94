import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { sandbox } from "../support/command.ts";
import { assembleTau2Checkout, CHECKOUT, HAS_REFERENCE, needsReference, REFERENCE } from "../support/reference.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

function write(path, content) {
  mkdirSync(dirname(join(box.folder, path)), { recursive: true });
  writeFileSync(join(box.folder, path), Array.isArray(content) ? JSON.stringify(content) : content);
  return path;
}
async function json(...args) {
  const { code, stdout, stderr } = await box.run([...args, "--json"], { env: lab.env });
  return { code, stdout, stderr, ...JSON.parse(stdout || stderr.trim().split("\n").at(-1)) };
}

describe("results on the built-in data", () => {
  const { user_id } = findDomain("retail").sample().splits.test[0];
  const task = { user_id, instruction: "Ask.", outputs: ["54"], actions: [{ name: "get_order_details", kwargs: {} }] };
  const result = (trial, answer) => ({
    task_id: 0,
    trial,
    reward: 1,
    info: { task },
    traj: ["Hi.", answer, "###STOP###"].map((content, at) => ({ role: at === 1 ? "assistant" : "user", content })),
  });

  it("makes one set of one agent's files, however they are saved, and finds that set again", async () => {
    write("shards/a.json.gz", gzipSync(JSON.stringify([result(0, "It is 54.")])));
    write("shards/more/B.JSONL", `\ufeff${[1, 2].map((trial) => JSON.stringify(result(trial, "54!"))).join("\r\n")}`);
    write("shards/notes.json", '{"about": "these"}');
    const first = await json("import", "shards");
    expect(first.report).toMatchObject({ passed: 3, complete: true });
    expect(first.stderr).toMatch(/Passed over shards.notes\.json/);
    const joined = write("all.json", [result(0, "It is 54."), result(1, "54!"), result(2, "54!")]);
    expect((await json("import", joined)).runs).toEqual(first.runs);
  });

  it("says that it grades against the file's own tasks, and leaves the edition's name free", async () => {
    const { trial_set, stderr } = await json("import", write("own.json", [result(0, "54, c")]));
    expect(stderr).toMatch(new RegExp(`version of task 0 is not in the data set built-in.*${trial_set.dataset}`));
    const { message } = await json(..."run --scenario retail --dataset tau-bench --agent oracle".split(" "));
    expect(message).toMatch(/no tau-bench data set for retail.*datasets add https/);
  });

  it("says which of the lab's own formats cannot be graded again", async () => {
    const { id } = (await json("import", write("own.json", [result(0, "54, c")]))).trial_set;
    const importAs = async (format) => {
      await json("export", id, "--format", format, "--out", `as-${format}`);
      return (await json("import", `as-${format}`)).stderr;
    };
    const [jsonl, atif, otlp] = await Promise.all(["jsonl", "atif", "otlp"].map(importAs));
    expect(jsonl).toMatch(/read as a log\. To grade its runs, export them with no --format/);
    for (const said of [atif, otlp]) expect(said).toMatch(/writes ATIF and OTLP, and reads neither/);
    expect((await json("export", id, "--out", "meant.csv")).stderr).toMatch(/evidence in JSON.*--format csv/);
  });

  it("keeps different agents' files apart", async () => {
    const files = [write("gpt-4o.json", [result(0, "54, a")]), write("qwen.json", [result(1, "54, b")])];
    expect((await json("import", ...files)).imports.map(({ report }) => report.planned)).toEqual([1, 1]);
  });

  it("masks only a credential, and leaves a run unscored if that would change its grade", async () => {
    const [key, keyWithAnswer] = ["a1", "54"].map((part) => `sk-proj-${part.repeat(12)}`);
    const file = write("keys.json", [result(0, `Use ${key} to see the 54.`), result(1, `Use ${keyWithAnswer}.`)]);
    const { runs, patterns } = await json("import", file);
    expect(runs.map(({ passed }) => passed)).toEqual([true, null]);
    expect(patterns).toMatchObject([{ pattern: "masked" }]);
    const { history } = await lab.client.getRun(runs[0].run_id);
    expect(history[1].request).toMatchObject({ content: "Use [credential removed] to see the 54.", masked: true });
  });

  it("refuses a huge list of nothing at its first entry", async () => {
    expect((await json("import", write("huge.json", `[${"{},".repeat(10_000_000)}{}]`))).message).toMatch(
      /not a results/,
    );
  });
});

describe("exported runs", () => {
  it.each(["missing_apprentice", "airline"])(
    "of %s open and fork as imports, unless they were edited",
    async (name) => {
      const played = await json(..."run --agent flaky --slip-rate 1 --seed 1 --trials 1 --scenario".split(" "), name);
      await json("export", played.trial_set.id, "--out", name);
      const { report, runs, disagreements } = await json("import", name);
      expect([report.causes.map(({ code, count }) => [code, count]), disagreements]).toEqual([
        played.report.causes.map(({ code, count }) => [code, count]),
        [],
      ]);
      const { run } = await lab.client.getRun(runs[0].run_id);
      expect(run).toMatchObject({
        origin: "import",
        settings: { exported_run: played.report.tasks[0].trials[0].run_id },
      });
      const user = name === "airline" ? ["--user", "scripted"] : [];
      const forked = await json("fork", run.id, "--at", name === "airline" ? "2" : "1", "--agent", "oracle", ...user);
      expect(forked.runs[0].outcome.passed).toBe(true);

      const [file] = readdirSync(join(box.folder, name));
      const edited = readFileSync(join(box.folder, name, file), "utf8").replace('"sequence": 2', '"sequence": 3');
      expect((await json("import", write("edited.json", edited))).message).toMatch(/does not hash to its seal/);
    },
  );
});

describe("the reference data", () => {
  beforeEach(needsReference);
  beforeAll(async () => {
    if (!HAS_REFERENCE) return;
    for (const checkout of [CHECKOUT, assembleTau2Checkout(join(box.folder, "tau2"))])
      await json("datasets", "add", checkout);
  }, 120_000);
  const awkward = (name, ...flags) => json("import", join(REFERENCE, "awkward", name), ...flags);

  it.each([
    ["swapped-task-ids.json --remap-tasks", 2, 2],
    ["trial-is-row-number.json", 4, 4],
    ["some-trials.json", 4, 4],
    ["merged.json", 2, 3],
    ["agent-stop.json", 1, 1],
    ["python-repr-arguments.json", 1, 1],
    ["text-altered.json", 3, 3],
    ["unknown-role.json", 2, 3],
    ["renamed-domain.json --dataset tau2-bench", 1, 1],
    ["bare-simulations.json", 1, 1],
    ["lines.jsonl", 2, 3],
    ["nan-cost.json", 1, 2],
    ["validation-wording.json", 1, 1],
  ])("imports %s to %i of %i", async (line, passed, planned) => {
    const { report, disagreements } = await awkward(...line.split(" "));
    expect(report).toMatchObject({ passed, planned, complete: true });
    expect(disagreements.filter(({ pattern }) => !["layout", "refusal_wording"].includes(pattern))).toEqual([]);
  });

  it.each([
    ["swapped-task-ids.json", /task 19 has the recorded checks of task 12.*--remap-tasks/],
    ["two-task-versions.json", /another task 0 .* "outputs"/],
    ["renamed-domain.json", /airline_strict .* --dataset/],
  ])("refuses %s, and says what to do", async (name, message) => {
    expect((await awkward(name)).message).toMatch(message);
  });

  it.each([
    ["agent-error.json", { code: "agent_failed", owner: "agent" }],
    ["stop-inside-think.json", { code: "stopped_in_thought", owner: "user" }],
  ])("finds the cause in %s", async (name, cause) => {
    for (const { run_id } of (await awkward(name)).runs) {
      const diagnosis = await lab.client.diagnosis(run_id);
      expect(diagnosis.cause).toMatchObject(cause);
      expect(diagnosis.findings.map(({ message }) => message).join()).not.toMatch(/Okay, yes/);
    }
  });

  it("never stores or prints a key from llm_args", async () => {
    const secret = "plain-secret-of-no-known-format";
    const file = JSON.parse(readFileSync(join(REFERENCE, "awkward/validation-wording.json"), "utf8"));
    file.info.agent_info.llm_args = { extra_headers: { Authorization: `Token ${secret}` } };
    file.simulations[0].messages[1].content += ` ${secret}`;
    const { runs, stdout, stderr } = await json("import", write("secret.json", JSON.stringify(file)));
    expect(JSON.stringify([stdout, stderr, await lab.client.export(runs[0].run_id)])).not.toContain(secret);
  });

  it("imports the real failures to their recorded rewards, apart from the passes that called no tool", {
    tags: ["long"],
    timeout: 180_000,
  }, async () => {
    const { imports } = await json("import", join(REFERENCE, "failures"));
    expect([imports.length, imports.flatMap(({ runs }) => runs).length]).toEqual([19, 903]);
    const patterns = imports.flatMap(({ trial_set, patterns }) =>
      patterns.map(({ pattern, run_ids }) => [trial_set.label, pattern, run_ids.length]),
    );
    expect(patterns).toEqual([["retail-qwen2.5-7b.json", "no_tool_call", 40]]);
    expect(imports.flatMap(({ disagreements }) => disagreements).filter(({ kind }) => kind === "reward")).toHaveLength(
      40,
    );
  });
});
