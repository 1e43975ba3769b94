import { expect, it } from "vitest";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { movesOf } from "../support/play.ts";
import { breakTables, count, ERASED, newAgent, newOwner, objectStorage, ok, passMinutes, RUNS, SETS } from "./lab.ts";

it("reports a set from its runs' rows, without opening a trace", async () => {
  const agent = await newAgent();
  const set = await agent.newSet({
    trials: 5,
    agent_metadata: { model: "m" },
    settings: { temperature: "0" },
    max_actions: 80,
  });
  const usage = { input_tokens: 10, output_tokens: 2, cost_microusd: 3 };
  const won = await agent.play(
    movesOf().map((move) => ({ ...move, usage })),
    { ...set.slot(0), scenario_id: undefined, agent_metadata: { model: "other", client_name: "c" } },
  );
  const lost = await agent.play(movesOf("preparing"), set.slot(1));
  await (await agent.start(set.slot(2))).abort({ reason: "infrastructure" });
  const active = await agent.start(set.slot(3));
  await agent.play([], { fork_of: { run_id: lost.id, action_sequence: 1 } });
  expect((await won.evidence()).run).toMatchObject({
    trial_set_id: set.id,
    trial: 0,
    agent_metadata: { model: "m", client_name: "c" },
    settings: { temperature: "0" },
    deterministic_inputs: { max_actions: 80 },
    expires_at: set.expires_at,
  });

  await breakTables("trace_chunks");
  const report = await set.report();
  expect(report).toMatchObject({
    conditions: { scenario: set.scenario, max_actions: 80, settings: { temperature: "0" } },
    planned: 5,
    scored: 2,
    passed: 1,
    unscored: 1,
    complete: false,
    missing: [2, 3, 4].map((trial) => ({ task_id: "0", trial })),
    idle_floor: { value: 0, task_ids: [] },
    causes: [{ code: "fought_unprepared", count: 1, run_ids: [lost.id] }],
    effort: { agent: { input_tokens: 500, output_tokens: 100, cost_microusd: 150 }, user: { cost_microusd: null } },
  });
  expect(report.tasks[0].trials.map(({ verdict }) => verdict)).toEqual(["passed", "failed", "unscored", null, null]);
  expect(report.tasks[0].trials[3].run_id).toEqual(active.id);
  expect(report.pass_hat_k[0].value).toBe(0.5);
  expect(report.pass_hat_k_strict[0].value).toBe(0.2);
});

it("refuses a set that cannot be run before anything starts, and names the cause", async () => {
  const agent = await newAgent();
  const cases = [
    { trials: 0 },
    { trials: 1001 },
    { task_ids: ["7"] },
    { task_ids: ["0", "0"] },
    { task_ids: [] },
    { scenario_id: "chess" },
    { max_actions: 1001 },
    { dataset: "retail" },
    { user: { kind: "llm" } },
  ];
  for (const fields of cases) {
    const { code, body } = await agent.post(SETS, {
      label: "l",
      scenario_id: "missing_apprentice",
      trials: 1,
      ...fields,
    });
    expect(code).toBe("invalid_request");
    expect(body.error.message).toContain(Object.keys(fields)[0]);
  }
  expect(await count("trial_sets")).toBe(0);
});

it("refuses a run that does not fit its set", async () => {
  const agent = await newAgent();
  const set = await agent.newSet();
  const cases = [
    { trial: 4 },
    { trial: undefined },
    { task_id: "1" },
    { task_id: undefined },
    { max_actions: 99 },
    { scenario_id: "other" },
    { fork_of: { run_id: "r", action_sequence: 1 } },
  ];
  for (const fields of cases) {
    expect((await agent.post(RUNS, { ...set.slot(0), ...fields })).body.error.details.field).toBe(
      Object.keys(fields)[0],
    );
  }
  expect((await agent.post(RUNS, { scenario_id: "missing_apprentice", trial: 0 })).code).toBe("invalid_request");
  expect((await (await newAgent()).post(RUNS, set.slot(0))).code).toBe("trial_set_not_found");
  expect(await count("runs")).toBe(0);
});

it("gives a slot to one of many, keeps it while active or scored, and frees it when unscored", async () => {
  const agent = await newAgent();
  const set = await agent.newSet();
  const race = async () => {
    const replies = await Promise.all(
      Array.from({ length: 10 }, (_, index) => agent.post(RUNS, set.slot(0), `${Math.random()}${index}`)),
    );
    const [winner, ...others] = replies.sort((a, b) => a.status - b.status);
    expect(others.map(({ code }) => code)).toEqual(Array(9).fill("trial_taken"));
    return winner.body.run?.id;
  };
  await agent.post(`${RUNS}/${await race()}/abort`, { reason: "infrastructure" });
  await agent.post(`${RUNS}/${await race()}/abort`);
  expect(await race()).toBeUndefined();
  expect(await set.report()).toMatchObject({ scored: 1, unscored: 0, replaced: 1 });
});

it("repeats a start that holds a slot, and frees a slot whose run went idle", async () => {
  const agent = await newAgent();
  const set = await agent.newSet();
  const first = await agent.post(RUNS, set.slot(0), "k");
  expect((await agent.post(RUNS, set.slot(0), "k")).text).toBe(first.text);
  passMinutes(30);
  expect(ok(await agent.post(RUNS, set.slot(0))).run.id).not.toBe(first.body.run.id);
});

it("lists sets, makes one for one Idempotency-Key, and hides it with its runs after 45 days", async () => {
  const owner = await newOwner();
  const agent = await newAgent(owner);
  const create = () => agent.post(SETS, { label: "l", scenario_id: "missing_apprentice", trials: 1 }, "k");
  const { trial_set } = ok(await create());
  expect(ok(await create()).trial_set).toEqual(trial_set);
  expect(ok(await owner.get(SETS)).trial_sets).toEqual([trial_set]);
  expect(ok(await (await newAgent(owner)).get(SETS)).trial_sets).toEqual([]);

  passMinutes(44 * 24 * 60);
  const run = await agent.play([], { trial_set_id: trial_set.id, task_id: "0", trial: 0 });
  passMinutes(24 * 60);
  expect((await agent.get(`${SETS}/${trial_set.id}`)).status).toBe(404);
  expect((await agent.get(run.path)).status).toBe(404);
  expect(ok(await create()).trial_set.id).not.toBe(trial_set.id);
});

it("compares two sets, both of which must be the caller's", async () => {
  const agent = await newAgent();
  const [before, after, foreign] = [await agent.newSet(), await agent.newSet(), await (await newAgent()).newSet()];
  for (const trial of [0, 1, 2, 3])
    await Promise.all([agent.play([], before.slot(trial)), agent.play(movesOf(), after.slot(trial))]);
  expect(ok(await agent.get(`${before.path}/compare/${after.id}`)).comparison).toMatchObject({
    difference: 1,
    verdict: "better",
    warnings: [],
  });
  expect((await agent.get(`${before.path}/compare/${foreign.id}`)).code).toBe("trial_set_not_found");
});

it("leaves a task out of a second figure once a note marks it as faulty", async () => {
  const agent = await newAgent();
  const set = await agent.newSet({ trials: 1 });
  const run = await agent.play([], set.slot(0));
  await agent.post(`${run.path}/notes`, { label: "task_faulty", note: "" });
  expect(await set.report()).toMatchObject({
    faulty_task_ids: ["0"],
    pass_hat_k: [{ value: 0 }],
    pass_hat_k_without_faulty: [{ value: null, tasks: 0 }],
  });
});

it("deletes a set with its runs and their forks, active or not, and never one trial alone", async () => {
  const agent = await newAgent();
  const set = await agent.newSet({ trials: 250 });
  const ended = await Promise.all(Array.from({ length: 210 }, (_, trial) => agent.play([], set.slot(trial))));
  const active = await agent.start(set.slot(249));
  const fork = await agent.start({ fork_of: { run_id: ended[0].id, action_sequence: 1 } });
  const unrelated = await agent.play([]);
  expect((await agent.delete(ended[0].path)).code).toBe("run_in_trial_set");

  ok(await agent.delete(set.path));
  expect((await active.act()).status).toBe(404);
  expect((await fork.act()).status).toBe(404);
  expect((await agent.get(set.path)).status).toBe(404);
  expect(await objectStorage(active.episode())).toEqual(ERASED);
  expect(await objectStorage(fork.episode())).toEqual(ERASED);
  expect(await count("trial_sets")).toBe(0);
  expect(await count("trace_chunks")).toBe(1);
  expect(ok(await agent.get(RUNS)).runs).toMatchObject([{ id: unrelated.id }]);
});

it("pairs the tasks of two data sets by content, and shows no digest until a set is complete", async () => {
  const agent = await newAgent();
  const sample = findDomain("retail").sample();
  const [a, b] = sample.splits.test;
  const splits = {
    test: [
      { ...b, id: a.id },
      { ...a, id: b.id },
    ],
  };
  const dataset = await agent.addDataset({ ...sample, policy: "Be kind.", splits });
  const fields = { scenario_id: "retail", task_ids: [a.id, b.id], trials: 1 };
  const [base, other] = [await agent.newSet(fields), await agent.newSet({ ...fields, dataset: dataset.id })];
  const play = (set, task_id) => agent.play([], { scenario_id: "retail", trial_set_id: set.id, task_id, trial: 0 });
  for (const [set, id] of [
    [base, a.id],
    [base, b.id],
    [other, b.id],
  ])
    await play(set, id);

  const { conditions, tasks } = await base.report();
  expect(conditions.user_scripts).toEqual([expect.stringMatching(/^task-script/)]);
  expect(tasks[0].content_digest).toMatch(/^[0-9a-f]{64}$/);
  const compared = await agent.get(`${base.path}/compare/${other.id}`);
  expect(ok(compared).comparison.tasks).toMatchObject([{ task_id: a.id, other_task_id: b.id }]);
  expect(compared.text + (await agent.get(other.path)).text).not.toContain(tasks[0].content_digest);
});

it("names the caps that a set's runs hit, from their rows", async () => {
  const agent = await newAgent();
  const set = await agent.newSet({ trials: 2 });
  const replaced = await agent.start(set.slot(0));
  await replaced.abort({ reason: "output_limit" });
  const cutOff = await agent.play([{ action: "observe", cut_off: true }], set.slot(0));
  await agent.play([{ action: "observe" }], set.slot(1));
  await breakTables("trace_chunks");
  expect((await set.report()).caps.toSorted((a, b) => a.code.localeCompare(b.code))).toMatchObject([
    { code: "cut_off", run_ids: [cutOff.id] },
    { code: "output_limit", run_ids: [replaced.id] },
  ]);
});

it("keeps a price that is not a whole number of dollars", async () => {
  const agent = await newAgent();
  const budget = (input) => ({ price: { input, output: 10 } });
  const set = await agent.newSet({ budget: budget(2.5) });
  expect(set.budget).toEqual(budget(2.5));
  expect(ok(await agent.patch(set.path, { budget: budget(0.15) })).trial_set.budget).toEqual(budget(0.15));
});
