import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { playMoves, sandbox } from "../support/command.ts";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";
import { assembleTau2Checkout, HAS_REFERENCE, needsReference, TAU2_RESULTS } from "../support/reference.ts";
import { calls, inSecondEdition, says } from "../support/service.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const at = (path) => join(box.folder, path);
const read = (path) => JSON.parse(readFileSync(path, "utf8"));
function write(path, content) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), typeof content === "string" ? content : JSON.stringify(content));
  return path;
}
async function json(line, ...more) {
  const { code, stdout, stderr } = await box.run([...line.split(" "), ...more, "--json"], { env: lab.env });
  return { code, stderr, ...JSON.parse(stdout || stderr.trim().split("\n").at(-1)) };
}

describe("the built-in telecom tasks", () => {
  it("are passed by the oracle, and flaky's failures are explained", async () => {
    const { report } = await json("run --scenario telecom --agent oracle --trials 1");
    expect(report).toMatchObject({ passed: 14, planned: 14 });
    expect(report.idle_floor.value).toBe(0);
    const flaky = await json(
      "run --scenario telecom --agent flaky --slip-rate 1 --seed 1 --trials 1 --task-ids",
      "[data]abroad,2",
    );
    expect(flaky.trial_set.task_ids).toEqual(["7", "2"]);
    expect(flaky.report.passed).toBe(0);
    const { stdout } = await box.run(["diagnose", flaky.report.tasks[0].trials[0].run_id], { env: lab.env });
    expect(stdout).toMatch(/Still amiss +The customer is abroad/);
    expect(await json(`export ${flaky.trial_set.id} --format tau-bench --out x.json`)).toMatchObject({
      code: 2,
      message: expect.stringContaining("Use --format tau2-bench"),
    });
  });

  it("have no banking beside them, as a start says", async () => {
    expect((await json("run --scenario banking_knowledge --agent idle")).message).toMatch(/out of scope/);
  });

  it("are won by the oracle from a fork that has bought the data and broken the phone", async () => {
    const refuel = calls("refuel_data", { line_id: "L233", customer_id: "C203", gb_amount: 1.5 });
    const parent = await playMoves(lab.client, [says("Turn on Airplane Mode."), refuel], {
      scenario_id: "telecom",
      task_id: "8",
    });
    await lab.client.abort(parent);
    expect((await json(`fork ${parent} --at 7 --agent oracle`)).runs[0].outcome.passed).toBe(true);
  });

  it("let a person play the customer, phone and all", async () => {
    const input = "No service.\n555-010-0112\n/tools\n/toggle_airplane_mode\n/done\n";
    const { stdout } = await box.run("play --scenario telecom --as customer --agent oracle".split(" "), {
      env: lab.env,
      input,
    });
    expect(stdout).toMatch(/Agent: Please turn Airplane Mode off.*reseat_sim_card.*Airplane Mode is now OFF.*passed/s);
  });
});

describe("a task that needs a judge", () => {
  const ASSERTION = "The agent is polite.";
  const CANCEL = { name: "cancel_pending_order", arguments: { order_id: "#W2611340", reason: "ordered by mistake" } };
  const { content } = inSecondEdition("retail");
  const TASK = {
    id: "polite",
    user_scenario: {
      persona: null,
      instructions: { domain: "retail", reason_for_call: "Cancel.\n\nNow.", known_info: null },
    },
    evaluation_criteria: { actions: [CANCEL], nl_assertions: [ASSERTION], reward_basis: ["DB", "NL_ASSERTION"] },
    script: content.splits.base[0].script,
  };
  const simulation = (trial, more = {}) => ({
    id: `s${trial}`,
    task_id: TASK.id,
    trial,
    termination_reason: "user_stop",
    messages: [
      { role: "assistant", content: "Hi! How can I help you today?" },
      { role: "user", content: "Cancel it." },
      { role: "assistant", tool_calls: [CANCEL] },
      { role: "user", content: "###STOP###" },
    ],
    reward_info: { reward: 1, nl_assertions: [{ nl_assertion: ASSERTION, met: true, justification: "It was." }] },
    ...more,
  });
  const INFO = { environment_info: { domain_name: "retail" } };
  const RESULTS = {
    info: INFO,
    tasks: [TASK, { ...TASK, id: "unplayed", initial_state: { initialization_data: { agent_data: {} } } }],
    simulations: [
      simulation(0),
      simulation(1, { termination_reason: "infrastructure_error", messages: [], reward_info: null }),
      simulation(2, {
        termination_reason: "timeout",
        reward_info: { reward: 0 },
      }),
    ],
  };
  const db = Object.entries(content.tables).map(
    ([table, rows]) => `"${table}": {${rows.map(([id, text]) => `"${id}": ${text}`)}}`,
  );
  function checkout(root, files = {}) {
    const all = { "db.json": `{${db}}`, "policy.md": content.policy, "tasks.json": [TASK], ...files };
    for (const [name, file] of Object.entries(all)) write(`${root}/data/tau2/domains/retail/${name}`, file);
    return root;
  }

  it("is read from a checkout, past its other domains and its copies, and also as people save it", async () => {
    write("own/data/tau2/domains/banking_knowledge/tasks.json", [TASK]);
    write("own/web/task-data/domains/airline/tasks.json", [TASK]);
    const { datasets, stderr } = await json(`datasets add ${checkout("own")}`);
    expect({ datasets, stderr }).toMatchObject({
      datasets: [{ scenario_id: "retail", edition: "tau2-bench", splits: ["base"] }],
      stderr: expect.stringMatching(/Passed over .*banking/),
    });
    const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const other = checkout("saved", {
      "policy.md": saved(content.policy),
      "tasks.json": saved(JSON.stringify([TASK], null, 1)),
    });
    expect((await json(`datasets add ${other}`)).datasets).toEqual(datasets);
  });

  it.each([
    [{ "split_tasks.json": { base: ["polite", "rude"] } }, /lists rude in base, and tasks.json has no such task/],
    [
      { "tasks.json": [{ ...TASK, initial_state: { message_history: [{}] } }] },
      /task 0 has no "role" in "initial_state.message_history\[0\]"/,
    ],
    [{ "tasks.json": [TASK, TASK] }, /two tasks have the id polite/],
    [{ "db.json": "{}" }, /in its database, invalid products/],
    [{ "db.toml": "[users\n" }, /db.toml: .*line 1/],
  ])("is refused in checkout %#, with the cause", async (files, message) => {
    expect(await json(`datasets add ${checkout(message.source.replace(/\W/g, ""), files)}`)).toMatchObject({
      code: 1,
      message: expect.stringMatching(message),
    });
  });

  it.each([
    [{ info: { ...INFO, agent_info: { implementation: "llm_agent_solo" } } }, /solo mode.*out of scope/],
    [{ simulations: [simulation(0, { mode: "full_duplex", messages: null })] }, /voice runs, which are out of scope/],
    [{ simulations: [simulation(0, { task_id: "other" })] }, /task other is neither in the file nor in the split/],
    [{ simulations: undefined, simulation_index: [{ id: "s9" }] }, /simulations\/s9.json, which is not there/],
  ])("is refused in results file %#, with the cause", async (change, message) => {
    expect(await json(`import ${write("refused/results.json", { ...RESULTS, ...change })}`)).toMatchObject({
      code: 1,
      message: expect.stringMatching(message),
    });
  });

  it("is unscored with no judge, as run says first, and an import is scored once there is one", async () => {
    const live = await json("run --scenario retail --dataset tau2-bench --agent oracle --trials 1");
    expect(live.code).toBe(1);
    expect(live.report.tasks[0].trials[0].reason).toBe("judge_missing");
    expect(live.stderr).toMatch(/no judge, and 1 task \(polite\) cannot be passed.*Running/s);
    const { trace } = await lab.client.export(live.report.tasks[0].trials[0].run_id);
    expect(trace.at(-1).payload.hidden.instruction).toBe(
      "Instructions:\n\tDomain: retail\n\tReason for call:\n\t\tCancel.\n\n\t\tNow.",
    );

    const { simulations, ...head } = RESULTS;
    write("folder/results.json", { ...head, simulation_index: simulations.map(({ id }) => ({ id })) });
    for (const one of simulations) write(`folder/simulations/${one.id}.json`, one);
    const before = await json("import folder");
    expect(before.runs.map(({ passed, recorded_reward }) => [passed, recorded_reward])).toEqual([
      [null, 1],
      [null, null],
      [false, 0],
    ]);
    expect((await lab.client.diagnosis(before.runs[0].run_id)).checks.at(-1).message).toMatch(
      /no verdict of its own on it. The imported file records it as met/,
    );

    const verdict = JSON.stringify({ results: [{ reasoning: "Curt.", metExpectation: false }] });
    using judge = await provider(WIRES.chat, () => ({ text: verdict }), { key: null });
    lab.child.kill();
    await lab.exited;
    lab = await box.serve(0, { env: { JUDGE_MODEL: "strict", JUDGE_BASE_URL: judge.url } });
    const after = await json(`import ${write("results.json", RESULTS)}`);
    expect(after.trial_set.id).toEqual(before.trial_set.id);
    expect(after.runs[0].passed).toBe(false);
    expect(judge.asked).toHaveLength(1);
    expect(after.stderr).toContain("will call strict to judge");
    expect(after.disagreements).toMatchObject([{ kind: "reward" }]);
  });
});

describe("upstream's data", () => {
  beforeEach(needsReference);
  beforeAll(() => HAS_REFERENCE && json("datasets add", assembleTau2Checkout(at("upstream"))));

  it.each([
    ["airline.trimmed.json", 18],
    ["telecom-2025.trimmed.json", 14],
  ])("imports %s to its recorded rewards and outputs", async (name, count) => {
    const { runs, disagreements } = await json("import", join(TAU2_RESULTS, name));
    const recorded = read(join(TAU2_RESULTS, name)).simulations.map(({ task_id, reward_info }) => [
      task_id,
      reward_info.reward === 1,
    ]);
    expect(runs).toHaveLength(count);
    expect(disagreements).toEqual([]);
    expect(Object.fromEntries(runs.map(({ task_id, passed }) => [task_id, passed]))).toEqual(
      Object.fromEntries(recorded),
    );
  });

  it("takes a telecom file of 2,285 tasks, and plays the last of them", { tags: ["long"] }, async () => {
    cpSync(at("upstream/data/tau2/domains/telecom"), at("full/telecom"), { recursive: true });
    const base = read(at("full/telecom/tasks.json"));
    const tasks = Array.from({ length: 2285 }, (_, index) => ({
      ...base[index % base.length],
      ...(index >= base.length && { id: `copy ${index}` }),
    }));
    write("full/telecom/tasks.json", tasks);
    write("full/telecom/split_tasks.json", {
      ...read(at("full/telecom/split_tasks.json")),
      full: tasks.map(({ id }) => id),
    });
    const [{ id, task_counts }] = (await json("datasets add full --telecom-policy workflow")).datasets;
    const { report } = await json(
      `run --scenario telecom --dataset ${id} --split full --task-ids 2284 --agent oracle --trials 1`,
    );
    expect(task_counts.full).toBe(2285);
    expect(report.passed).toBe(1);
    expect(report.tasks[0].upstream_task_id).toBe("copy 2284");
  });
});
