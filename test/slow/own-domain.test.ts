import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { openDomain } from "../../clients/domains/open.ts";
import { datasetOf } from "../../clients/domains/references.ts";
import { sandbox } from "../support/command.ts";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";
import { assembleTau2Checkout, HAS_REFERENCE } from "../support/reference.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
  await tavernbench("init bank");
});
afterAll(() => box.dispose());

const tavernbench = (line, options = {}) => box.run(line.split(" "), { env: lab.env, ...options });
const json = async (line) => JSON.parse((await tavernbench(`${line} --json`)).stdout);

/** A copy of the example, with each named file passed through a function. */
function edited(name, edits) {
  cpSync(join(box.folder, "bank"), join(box.folder, name), { recursive: true });
  for (const [file, edit] of Object.entries(edits)) {
    const path = join(box.folder, name, file);
    writeFileSync(path, edit(readFileSync(path, "utf8")));
  }
  return name;
}
const inTasks = (change) => (text) => JSON.stringify(change(JSON.parse(text)));

it("starts a domain in TypeScript that checks clean, and that the oracle passes and idle fails", async () => {
  expect((await json("init ts --language typescript")).files).toContain("ts/tools.ts");
  expect(await json("datasets check --domain ts")).toMatchObject({ tools: 6, problems: [] });
  const [oracle, idle] = [
    await json("run --domain ts --agent oracle --trials 1"),
    await json("run --domain ts --agent idle --trials 1"),
  ];
  expect([oracle.report, idle.report]).toMatchObject([
    { passed: 6, policy: [], conditions: { domain: { name: "ts" } } },
    { passed: 0, scored: 6, idle_floor: { value: 0 } },
  ]);
  expect(await tavernbench("init ts")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing was written"),
  });
});

it("forks, diffs, exports, verifies and imports a run, the last three with no tools", async () => {
  const { report } = await json("run --domain bank --agent flaky --slip-rate 1 --seed 1 --task-ids 2 --trials 3");
  const [runId] = report.causes[0].run_ids;
  expect((await tavernbench(`fork ${runId} --at 2 --agent oracle`)).stderr).toContain("--domain");
  const { runs } = await json(`fork ${runId} --at 2 --agent oracle --domain bank`);
  expect(runs[0].outcome.passed).toBe(true);
  expect((await json(`diff ${runId} ${runs[0].id}`)).first_difference).not.toBeNull();
  await tavernbench(`export ${runs[0].id} --out fork.json`);
  expect(await json("verify fork.json")).toMatchObject({ seal: "verified", replay: { matches: true } });
  expect((await json("import fork.json")).report).toMatchObject({ passed: 1 });

  const changed = edited("changed", { "tools.py": (text) => `${text}\nLIMIT = 1\n` });
  expect(await tavernbench(`fork ${runId} --at 2 --domain ${changed}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("other tools' code"),
  });
});

it("reads a folder as people save it like a clean one", async () => {
  const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const files = ["policy.md", "db.json", "tasks.json", "tools.py", "rules.yaml"];
  const saved = edited("saved/bank", Object.fromEntries(files.map((file) => [file, windows])));
  expect(await json(`datasets check --domain ${saved}`)).toEqual(await json("datasets check --domain bank"));
});

it("finds what a first draft gets wrong, and says where", async () => {
  const draft = edited("draft", {
    "tools.py": (text) =>
      `${text.replace('card["status"] = "frozen"', 'card["at"] = __import__("time").ctime()')}
@tool
def peek(db: dict, card_id: str) -> str:
    """Look."""
    db["cards"][card_id]["seen"] = True
    return ""
`,
    "tasks.json": inTasks((tasks) => {
      tasks[1].actions[1].name = "freeze";
      tasks[2].actions[1].kwargs.source = "acc_999";
      tasks[3].actions[1].kwargs.amount = 2500;
      tasks[4].outputs = [];
      tasks[5].script.requests[1].changes = 2;
      return tasks;
    }),
    "rules.yaml": (text) => text.replace("args.charge_id].date", "args.charge_id].day"),
  });
  const { code, stdout } = await tavernbench(`datasets check --domain ${draft} --json`);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).problems.map((one) => `${one.code} ${one.file} ${one.place.split(", called")[0]}`)).toEqual(
    [
      "unknown_tool draft/tasks.json task 1, action 2",
      "reference_fails draft/tasks.json task 2, action 2",
      "read_writes draft/tools.py tool peek",
      "not_repeatable draft/tools.py tool freeze_card",
      "rule_mistake draft/rules.yaml line 22",
      "reference_breaks_rule draft/tasks.json task 3",
      "passes_idle draft/tasks.json task 4",
      "script_disagrees draft/tasks.json task 5",
    ],
  );
  expect(await tavernbench(`run --domain ${draft} --agent idle`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("task 1, action 2"),
  });
});

it("warns of what would misjudge an agent that strays from the reference", async () => {
  const note = (kwargs) => ({ name: "add_note", kwargs: { card_id: "card_301", ...kwargs } });
  const draft = edited("strays", {
    "tools.py": (text) => `${text}
@tool(write=True)
def add_note(db: dict, card_id: str, text: str):
    notes = db.setdefault("notes", {})
    notes[f"note_{len(notes)}"] = {"card": db["cards"][card_id]["card_id"], "text": text}
    return notes.values()
`,
    "tasks.json": inTasks((tasks) => [
      ...tasks,
      {
        instruction: "Note that it is worn out.",
        actions: [note({ text: "worn out" }), note({ text: "new card due" })],
      },
      { instruction: "Ask whether they can.", actions: [], outputs: ["can"] },
    ]),
  });
  expect((await json(`datasets check --domain ${draft}`)).problems).toMatchObject([
    { code: "passes_idle", place: "task 7", message: expect.stringContaining("greeting") },
    { code: "crashes_on_unknown_id", place: "tool add_note, called with an unknown card_id" },
    { code: "order_matters", place: "task 6, actions 1 and 2" },
    { code: "free_text", place: "task 6, action 2" },
  ]);
});

it("warns of a refusal that counts as a success, a write that is not graded, and answers that differ", async () => {
  const draft = edited("ported", {
    "tools.py": (text) =>
      text
        .replace(
          '    charge = record(db, "charges", charge_id)',
          (line) => `    if charge_id not in db["charges"]: return "Error: not found"\n${line}`,
        )
        .replace('card["status"] = "frozen"', 'card = {**card, "status": "frozen"}'),
    "tasks.json": inTasks((tasks) => tasks.slice(1).with(1, { ...tasks[2], outputs: ["2090.52"] })),
  });
  expect((await json(`datasets check --domain ${draft}`)).problems).toMatchObject([
    { code: "write_changes_nothing", place: "task 0" },
    { code: "answers_differ", place: "task 1" },
    { code: "error_as_text", place: "tool dispute_charge, called with an unknown charge_id" },
  ]);
});

it.each([
  ["run --scenario bank --agent idle", "Give it with --domain"],
  ["run --domain retail --agent idle", "use --scenario retail"],
  ["datasets check --domain misnamed", 'should be named "kwargs"'],
])("says what %s should have been", async (line, remedy) => {
  edited("misnamed", { "tasks.json": (text) => text.replace('"kwargs"', '"arguments"') });
  expect((await tavernbench(line)).stderr).toContain(remedy);
});

it.each(["card_id", "email: str", "email, db"])("refuses a tool that takes (%s), with no db first", async (given) => {
  const draft = edited("no-db", { "tools.py": (text) => `${text}\n@tool\ndef peek(${given}): ...\n` });
  expect((await tavernbench(`datasets check --domain ${draft}`)).stderr).toContain("would get the database as");
});

it("moves a default that holds a fraction into the description, whole", async () => {
  const tool = '@tool\ndef quote(db, default: float = 0.5, rates: dict = {"vat": 0.2}): ...';
  await using domain = await openDomain(
    join(box.folder, edited("rates", { "tools.py": (text) => `${text}\n${tool}\n` })),
    {
      timeoutMs: 30_000,
      maxProcesses: 1,
      warn() {},
    },
  );
  expect(datasetOf(domain, []).domain.tools.at(-1).parameters.properties).toEqual({
    default: { type: "number", description: "(default: 0.5)" },
    rates: { type: "object", additionalProperties: true, description: '(default: {"vat":0.2})' },
  });
});

describe("a tool that fails", () => {
  const agentFor = (account_id) => {
    const act = `({ action: "call_tool", name: "get_account", arguments: { account_id: "${account_id}" } })`;
    writeFileSync(join(box.folder, `${account_id}.mjs`), `export default { act: () => ${act} };`);
    return `./${account_id}.mjs`;
  };
  const fragile = () =>
    edited("fragile", {
      "tools.py": (text) =>
        text.replace(
          '    return record(db, "accounts", account_id)',
          (line) =>
            `    if account_id == "hang":\n        __import__("time").sleep(600)\n    assert account_id != "crash", "boom"\n${line}`,
        ),
    });

  it("leaves its runs unscored with the traceback, and stops the set", async () => {
    const { code, stdout, stderr } = await tavernbench(
      `run --domain ${fragile()} --agent ${agentFor("crash")} --concurrency 1 --json`,
    );
    expect({ code, ...JSON.parse(stdout).report }).toMatchObject({ code: 1, scored: 0, unscored: 3 });
    expect(stderr).toMatch(/3 runs in a row.*tools\.py.*AssertionError: boom/s);
  });

  it("is stopped when it hangs", async () => {
    const { report } = await json(
      `run --domain ${fragile()} --agent ${agentFor("hang")} --task-ids 0 --trials 1 --tool-timeout 0.5`,
    );
    expect(report.tasks[0].trials).toMatchObject([{ verdict: "unscored", reason: "tool_failed" }]);
  });
});

it("loses nothing when the runner is killed in a write", async () => {
  const slow = edited("slow", {
    "tools.py": (text) =>
      text.replace(
        "    return [payer, payee]",
        (line) => `    print("paying")\n    __import__("time").sleep(0.3)\n${line}`,
      ),
  });
  const line = `run --domain ${slow} --agent oracle --task-ids 2 --trials 3 --concurrency 1 --show-output`;
  const { child, exited } = box.start(line.split(" "), { env: lab.env });
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  await vi.waitUntil(() => /\[1\/3\].*paying/s.test(said), { timeout: 30_000 });
  child.kill("SIGKILL");
  await exited;
  const [resume] = /run --resume .*/.exec(said);
  expect((await json(resume)).report).toMatchObject({ passed: 3, complete: true });
});

it("checks stored runs against new rules, and never passes one that it could not check", async () => {
  const { trial_set } = await json("run --domain bank --agent oracle --task-ids 2,3 --trials 1");
  const check = (forbid) => {
    writeFileSync(
      join(box.folder, "new.yaml"),
      `- code: small\n  policy: Move at most $500.\n  tools: [transfer_funds]\n  forbid: ${forbid}\n`,
    );
    return tavernbench(`check ${trial_set.id} --rules new.yaml --json`);
  };
  const broken = await check("args.amount > 500");
  expect({ code: broken.code, ...JSON.parse(broken.stdout) }).toMatchObject({
    code: 1,
    findings: [{ code: "small", message: expect.stringContaining("Move at most $500.") }],
  });
  expect((await check("args.amount > 5000")).code).toBe(0);
  expect(await check("args.amuont > 500")).toMatchObject({ code: 1, stdout: expect.stringContaining("line 4") });
  expect((await json(`report ${trial_set.id} --forbid large_transfer`)).gate.passed).toBe(true);
  expect((await json(`report ${trial_set.id} --forbid gave_advice`)).gate.reason).toBe("conditions");
});

const { TAVERNBENCH_TAU2_PYTHON: python } = process.env;

describe.skipIf(!python || !HAS_REFERENCE)("a τ²-bench domain (needs TAVERNBENCH_TAU2_PYTHON)", () => {
  async function oracleOn(...conditions) {
    const isOver = ({ history }) => history.length > 2;
    using model = await provider(WIRES.chat, (asked) => ({ text: isOver(asked) ? "###STOP###" : "Hello." }), {
      key: null,
    });
    const flags = ["--agent", "oracle", "--trials", "1", "--user-model", "m", "--user-base-url", model.url, "--json"];
    const { stdout, stderr } = await box.run(["run", ...conditions, ...flags]);
    await box.run(["stop"]);
    return {
      stderr,
      verdicts: JSON.parse(stdout).report.tasks.map(({ task_id, trials }) => [task_id, trials[0].verdict]),
    };
  }
  beforeAll(async () => {
    lab.child.kill();
    await lab.exited;
  });

  it("says first which of mock's tasks it leaves out, and plays the rest", { timeout: 300_000 }, async () => {
    const { stderr, verdicts } = await oracleOn("--domain", "tau2:mock", "--python", python);
    expect(stderr).toMatch(/^tavernbench: Leaving out .*Python assertions.*Running set_/ms);
    expect(verdicts).toContainEqual(["create_task_1", "passed"]);
  });

  it("gives airline's oracle the grades of the built-in airline", { timeout: 600_000 }, async () => {
    await box.run(["datasets", "add", assembleTau2Checkout(join(box.folder, "tau2"))]);
    await box.run(["stop"]);
    const builtIn = await oracleOn("--scenario", "airline", "--dataset", "tau2-bench");
    expect((await oracleOn("--domain", "tau2:airline", "--python", python)).verdicts).toEqual(builtIn.verdicts);
    expect(builtIn.verdicts.filter(([, verdict]) => verdict === "passed").length).toBeGreaterThan(40);
  });
});
