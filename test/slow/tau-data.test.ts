import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { airline } from "../../scenarios/tau/airline/index.ts";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { sandbox } from "../support/command.ts";
import { CHECKOUT, needsReference, RECORDED_RUNS } from "../support/reference.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const at = (path) => join(box.folder, path);
function write(path, text) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), typeof text === "string" ? text : JSON.stringify(text));
  return path;
}
async function json(...args) {
  const { code, stdout, stderr } = await box.run([...args, "--json"], { env: lab.env });
  return { code, stderr, ...JSON.parse(stdout || stderr.trim().split("\n").at(-1)) };
}
const stored = async () => [await lab.client.listDatasets(), await lab.client.listTrialSets()];

const upstreamTask = ({ user_id, instruction, actions, outputs }) => ({
  user_id,
  instruction,
  outputs,
  actions: actions.map(({ name, arguments: text }) => ({ name, kwargs: JSON.parse(text) })),
});

/** The built-in data, laid out as upstream's checkout is, with its tasks in Python. */
function checkout(root, save = (text) => text) {
  for (const { scenario_id, policy, tables, splits } of [retail.sample(), airline.sample()]) {
    const folder = `${root}/tau_bench/envs/${scenario_id}`;
    for (const [table, records] of Object.entries(tables)) {
      write(
        `${folder}/data/${table}.json`,
        save(`{\n${records.map(([id, text]) => `"${id}": ${text}`).join(",\n")}\n}`),
      );
    }
    const fields = (task) =>
      Object.entries(upstreamTask(task)).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    write(
      `${folder}/tasks_test.py`,
      save(
        `from x import Task\n\nTASKS = [\n${splits.test.map((task) => `    Task(annotator="0", ${fields(task)}),\n`).join("")}]\n`,
      ),
    );
    write(`${folder}/tasks.py`, "raise SystemExit");
    write(`${folder}/wiki.md`, save(policy));
  }
  return root;
}

describe("a checkout", () => {
  let added;
  beforeAll(async () => {
    added = (await json("datasets", "add", checkout("plain"))).datasets;
  });

  it("is the same from a git URL and as Windows saves it, and is not uploaded again", async () => {
    expect(added).toMatchObject(
      ["airline", "retail"].map((scenario_id) => ({ scenario_id, edition: "tau-bench", splits: ["test"] })),
    );
    const repository = at(checkout("windows", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`));
    for (const args of ["init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"]) {
      execFileSync("git", args.split(" "), { cwd: repository, stdio: "pipe" });
    }
    const again = await json("datasets", "add", pathToFileURL(repository).href);
    expect(again.datasets).toEqual(added);
    expect(again.stderr).not.toContain("Uploading");
    expect((await json("datasets", "list")).datasets).toHaveLength(2);
  });

  it.each([
    [
      "tasks_test.py",
      'TASKS = [Task(user_id=open("ran", "w"))]',
      /retail\/tasks_test.py: it has code.*line 1, column 23/,
    ],
    ["data/orders.json", '{"#W1": {"status": ', /orders.json.*cut short.*line 1/],
    ["data/orders.json", "[]", /orders.json: it must be one object/],
    [
      "tasks_dev.json",
      [upstreamTask(airline.sample().splits.test[0])],
      /split dev, task 0: retail has no tool "get_reservation_details"/,
    ],
    ["tasks_dev.json", [{ user_id: "mia_li_3818" }], /tasks_dev.json: task 0 has no "instruction"/],
    ["wiki.md", null, /wiki.md is a symbolic link/],
  ])("is refused for its %s, case %#, before anything is stored", async (file, text, message) => {
    rmSync(at("spoiled"), { recursive: true, force: true });
    const path = `${checkout("spoiled")}/tau_bench/envs/retail/${file}`;
    write("spoiled/tau_bench/envs/airline/wiki.md", "Another policy, so another data set.");
    rmSync(at(path), { force: true });
    if (text === null) symlinkSync(at("plain/tau_bench/envs/retail/wiki.md"), at(path));
    else write(path, text);
    const before = await stored();
    expect(await json("datasets", "add", "spoiled")).toEqual(
      expect.objectContaining({ code: 1, message: expect.stringMatching(message) }),
    );
    expect(await stored()).toEqual(before);
  });

  it.each(["ext::sh -c true", "http://127.0.0.1/x.git"])("is not cloned from %s", async (url) => {
    expect(await json("datasets", "add", url)).toMatchObject({
      code: 2,
      message: expect.stringContaining("https, ssh or file"),
    });
  });

  const task = upstreamTask(retail.sample().splits.test[0]);
  const CALL = { name: "cancel_pending_order", arguments: { order_id: "#W2611340", reason: "ordered by mistake" } };
  const [system, opening, stop] = [
    { role: "system", content: "Rules." },
    { role: "user", content: "Hi." },
    { role: "user", content: "###STOP###" },
  ];
  const native = (call, content) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [
        { id: "1", function: { name: call.name, arguments: JSON.stringify(call.arguments) } },
        { id: "2", function: { name: "dropped", arguments: "{}" } },
      ],
    },
    { role: "tool", content },
  ];
  const written = (call) => ({ role: "assistant", content: `Thought:\nSo.\nAction:\n${JSON.stringify(call)}` });
  const result = (trial, reward, ...traj) => ({
    task_id: 0,
    trial,
    reward,
    extra: 1,
    info: { task, reward_info: {} },
    traj: [system, opening, ...traj],
  });
  const RESULTS = [
    result(7, 1, ...native(CALL, "stale"), { role: "assistant", content: "Done." }, stop),
    result(
      3,
      1,
      written(CALL),
      { role: "user", content: "API output: stale" },
      written({ name: "respond", arguments: { content: "Done." } }),
      stop,
    ),
    result(10, 1, { role: "assistant", content: "No." }, stop),
    { task_id: 0, trial: 11, reward: 0, info: { error: "RateLimitError", traceback: "" }, traj: [] },
  ];

  it("regrades results from any strategy and numbering, and reports each disagreement", async () => {
    const { code, report, runs, disagreements } = await json(
      "import",
      write("results.json", `\ufeff${JSON.stringify(RESULTS)}`),
    );
    expect(code).toBe(0);
    expect(report.conditions).toEqual(
      expect.objectContaining({ origin: "import", dataset: added[1].id, user: { kind: "recorded" } }),
    );
    expect(runs.map(({ recorded_trial, passed }) => [recorded_trial, passed])).toEqual([
      [3, true],
      [7, true],
      [10, false],
      [11, false],
    ]);
    expect(
      disagreements.map(({ trial, recorded_trial, kind, source_index }) => [trial, recorded_trial, kind, source_index]),
    ).toEqual([
      [0, 3, "tool_output", 2],
      [1, 7, "tool_output", 2],
      [2, 10, "reward", undefined],
    ]);
    expect((await lab.client.diagnosis(runs[3].run_id)).cause).toMatchObject({
      code: "aborted_upstream",
      message: expect.stringContaining("RateLimitError"),
    });
    expect((await lab.client.diagnosis(runs[2].run_id)).cause.source_index).toBe(3);
  });

  it.each([
    [JSON.stringify(RESULTS, null, 1).slice(0, 900), /may be cut short/],
    [{ results: [] }, /not a results file/],
    [[task], /holds tasks/],
    [[RESULTS[0], { ...RESULTS[1], traj: 5 }], /in result 1, "traj" should be a list, and is a number/],
    [[{ ...RESULTS[0], traj: [{ role: "narrator", content: "" }] }], /message 0 has the role "narrator"/],
    [
      [{ ...RESULTS[0], info: { task: { ...task, user_id: "pat_roe_1" } } }],
      /task 0: the database has no user pat_roe_1/,
    ],
    [RESULTS, /from retail \(task 0 calls \w+\), and that data set is for airline/, 0],
  ])("refuses to import case %# before anything is stored", async (content, message, dataset = 1) => {
    const before = await stored();
    const refusal = await json("import", write("bad.json", content), "--dataset", added[dataset].id);
    expect(refusal.code).toBe(1);
    expect(refusal.message).toEqual(expect.stringMatching(message));
    expect(await stored()).toEqual(before);
  });

  it("tells of a field that is not read, and of an answer that can never be given", async () => {
    write(
      "own/retail/tasks_test.json",
      JSON.stringify([{ user_id: "mia_li_3818", instruction: "Ask.", actions: [], outputs: ["1,000"], scirpt: {} }]),
    );
    const { datasets, stderr } = await json("datasets", "add", "own");
    expect(stderr).toContain('not read: ["scirpt"]');
    expect((await json("datasets", "check", datasets[0].id)).datasets[0].splits[0].unanswerable_task_ids).toEqual([
      "0",
    ]);
  });

  it("exports a set that imports to the same rewards", async () => {
    const { trial_set, report } = await json(
      ..."run --scenario airline --agent flaky --slip-rate 0.5 --seed 1 --trials 1".split(" "),
    );
    await json("export", trial_set.id, "--format", "tau-bench", "--out", "out.json");
    expect(JSON.parse(readFileSync(at("out.json"), "utf8"))[0]).toMatchObject({
      task_id: 0,
      trial: 0,
      info: { task: { user_id: "ines_carvalho_4102" } },
    });
    const again = await json("import", "out.json");
    expect(again.report.passed).toEqual(report.passed);
    expect(again.disagreements).toEqual([]);
    expect(report.passed).toBeLessThan(12);
  });
});

describe("upstream's data", () => {
  beforeEach(needsReference);

  it("imports to the published figures, also when cut off, and explains every failure", async () => {
    await json("datasets", "add", CHECKOUT);
    const cutOff = box.start(["import", RECORDED_RUNS], { env: lab.env });
    let log = "";
    while (!log.includes("[20/200]")) log += (await once(cutOff.child.stderr, "data"))[0];
    cutOff.child.kill("SIGKILL");

    const { trial_set, report, runs, disagreements } = await json("import", RECORDED_RUNS);
    expect(log).toContain(trial_set.id);
    expect(report.passed).toBe(84);
    expect(report.idle_floor.task_ids).toHaveLength(19);
    expect(runs.filter(({ passed, recorded_reward }) => passed === (recorded_reward === 1))).toHaveLength(200);
    expect(report.pass_hat_k.map(({ value }) => value.toFixed(3))).toEqual(["0.420", "0.273", "0.220", "0.200"]);
    expect(disagreements.map(({ tool }) => tool)).toEqual(Array(120).fill("get_user_details"));

    const failures = report.tasks.flatMap(({ task_id, trials }) =>
      trials.filter(({ cause }) => cause).map((trial) => ({ ...trial, slot: `${task_id}/${trial.trial}` })),
    );
    const slotsWith = (code) => failures.filter(({ cause }) => cause === code).map(({ slot }) => slot);
    expect(failures).toHaveLength(116);
    const ranOut = failures.filter(({ reason }) => reason === "action_limit");
    expect(ranOut.map(({ slot }) => slot)).toEqual(["2/1", "9/2", "9/3", "33/0", "46/3"]);
    expect(slotsWith("missing_answer")).toEqual(expect.arrayContaining(["44/1", "44/3"]));

    const slotOf = new Map(failures.map(({ run_id, slot }) => [run_id, slot]));
    const topFixes = report.fixes.slice(0, 5).map(({ title, run_ids }) => [
      title,
      run_ids
        .map((id) => slotOf.get(id))
        .sort()
        .join(" "),
    ]);
    // A model read each of these runs, and found its fix's title true of it.
    expect(Object.fromEntries(topFixes)).toEqual({
      "Cancels reservations that the policy does not allow":
        "25/0 25/1 25/2 26/1 29/1 29/2 29/3 31/2 39/1 39/2 39/3 41/0 41/2 47/3",
      "Cancels trips that have flown, wholly or in part": "28/0 28/1 28/2 28/3 33/1 47/2",
      "Charges for the wrong number of bags": "0/0 0/1 0/2 0/3 14/2",
      "Changes the origin, destination or type of a trip": "15/1 7/0 7/3",
      "Misstates or leaves out what update_reservation_flights will cost": "17/0 17/1 17/2",
    });

    const { stdout: html } = await box.run(["report", trial_set.id, "--format", "html"], { env: lab.env });
    expect(failures.filter(({ run_id }) => !html.includes(`id="${run_id}"`))).toEqual([]);
    expect(Buffer.byteLength(html)).toBeLessThan(10e6);

    await json("export", failures[0].run_id, "--out", "run.json");
    const elsewhere = await box.run(["verify", "run.json", "--json"], { env: { TAVERNBENCH_HOME: at("elsewhere") } });
    expect((await json("verify", "run.json")).replay.matches).toBe(true);
    expect(elsewhere.code).toBe(0);
    expect(JSON.parse(elsewhere.stdout).replay.matches).toBeNull();
  }, 240_000);

  it("has its weak tasks listed", async () => {
    const { datasets } = await json("datasets", "add", CHECKOUT);
    const [{ splits }] = (await json("datasets", "check", datasets[1].id)).datasets;
    const { idle_task_ids, failing } = splits.find(({ split }) => split === "test");
    const failingIn = (kind) => [
      ...new Set(failing.filter((step) => step.kind === kind).map(({ task_id }) => task_id)),
    ];
    expect(idle_task_ids.join()).toBe("10,12,25,50,57,65,106");
    expect(failingIn("write").join()).toBe("12,13,64,106");
    expect(failingIn("lookup")).toHaveLength(15);
  });
});
