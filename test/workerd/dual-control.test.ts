import { evictDurableObject } from "cloudflare:test";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { WIRES } from "../support/provider-wires.ts";
import { BYE, calls, hears, inSecondEdition, says } from "../support/service.ts";
import { newAgent, ok, RUNS } from "./lab.ts";

const UPSTREAM_ID = "[data]data_off|data_saver";
const TELECOM = { scenario_id: "telecom", task_id: "5" };
const PRIVATE = /data_off|toggle_data|run_speed_test|content once a speed test/;

/** Stands in for the operator's model server. Each reply costs 1,100 tokens. */
function modelServer(...turns) {
  const asked = [];
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (_url, { body }) => {
    const turn = turns[Math.min(asked.push(JSON.parse(body)), turns.length) - 1];
    return Response.json(turn.body ?? WIRES.chat.write({ calls: [], ...turn }, "tiny"), { status: turn.status });
  });
  onTestFinished(() => spy.mockRestore());
  return asked;
}
const toolCalls = (...names) => ({ calls: names.map((name) => ({ id: name, name, json: "{}" })) });
const tokensLeft = async (agent) => ok(await agent.get("/api/v1/models")).budget.tokens_left;

describe("a telecom run", () => {
  it("keeps the task's id and the customer's calls from all that its key can read, until it ends", async () => {
    const agent = await newAgent();
    const set = await agent.newSet({ scenario_id: "telecom", task_ids: [UPSTREAM_ID], trials: 1 });
    const started = await agent.post(RUNS, { trial_set_id: set.id, task_id: UPSTREAM_ID, trial: 0 });
    const path = `${RUNS}/${ok(started).run.id}`;
    const receipt = await agent.post(`${path}/actions`, says("Please turn on mobile data."));
    const reads = () => Promise.all([path, `${path}/evidence`, RUNS, set.path].map(agent.get));
    expect([started, receipt, ...(await reads())].map(({ text }) => text).join()).not.toMatch(PRIVATE);

    const [view, { body: evidence }] = await reads();
    expect(set.task_ids).toEqual(["5"]);
    expect(view.body.history.map(({ action_sequence }) => action_sequence)).toEqual([1, 2, 5]);
    expect(evidence.trace.slice(5, 7).map(({ payload }) => payload)).toEqual(
      Array(2).fill({ action_sequence: 3, withheld: true }),
    );

    expect(ok(await agent.post(`${path}/actions`, says("Now turn off Data Saver."))).outcome.passed).toBe(true);
    const [{ body: ended }, { body: sealed }, { body: list }, { body: reported }] = await reads();
    expect(
      [ended.run, sealed.run, list.runs[0], reported.report.tasks[0]].map(({ upstream_task_id }) => upstream_task_id),
    ).toEqual(Array(4).fill(UPSTREAM_ID));
    expect(sealed.integrity.status).toBe("verified");
    expect(sealed.trace[5].payload.request.name).toBe("toggle_data");
    expect(ok(await agent.get(`${path}/replay`)).matches).toBe(true);
  });

  it("answers a repeat from after the customer's whole turn, in memory, after an eviction and from D1", async () => {
    const run = await (await newAgent()).start(TELECOM);
    const ask = () => run.act(says("Turn on mobile data, then check the VPN."), "once");
    const first = await ask();
    expect(ok(first).observation).toMatchObject({
      turn: "agent",
      message: expect.stringMatching(/VPN is turned OFF.*55.00/s),
    });
    ok(await run.act(says("What is your number?")));
    await evictDurableObject(run.episode());
    expect((await ask()).text).toBe(first.text);
    ok(await run.abort());
    expect((await ask()).text).toBe(first.text);
  });

  it("gives the agent none of the customer's tools", async () => {
    const run = await (await newAgent()).start(TELECOM);
    const outputOf = async (action) => ok(await run.act(action)).response.failure.details.output;
    expect(await outputOf(calls("toggle_data"))).toBe("Error: Tool 'toggle_data' not found.");
    expect(await outputOf({ ...calls("toggle_data"), actor: "user" })).toMatch(/only the agent/);
  });

  it("forks at the agent's action, with the customer's calls inherited and withheld", async () => {
    const agent = await newAgent();
    const parent = await agent.play([says("Please turn on mobile data."), says("Goodbye.")], TELECOM);
    const forkAt = (action_sequence) =>
      agent.post(RUNS, { task_id: UPSTREAM_ID, fork_of: { run_id: parent.id, action_sequence } });
    expect((await forkAt(3)).body.error.message).toMatch(/the user's/);
    const path = `${RUNS}/${ok(await forkAt(6)).run.id}`;
    expect((await agent.get(`${path}/evidence`)).text).not.toMatch(PRIVATE);
    expect(ok(await agent.post(`${path}/actions`, says("Turn off Data Saver."))).outcome.passed).toBe(true);
  });

  it("lets a model use the phone, also before it opens, and shows it only its own results", async () => {
    const asked = modelServer(
      toolCalls("check_status_bar"),
      { text: "No data." },
      toolCalls("toggle_data", "toggle_data_saver_mode"),
      { text: "###STOP###" },
    );
    const agent = await newAgent();
    const started = ok(await agent.post(RUNS, { ...TELECOM, user: { kind: "llm", model: "tiny" } }));
    expect(started.run.action_count).toBe(2);
    expect(started.observation.message).toBe("No data.");
    const act = (action) => agent.post(`${RUNS}/${started.run.id}/actions`, action);
    ok(await act(calls("get_customer_by_id", { customer_id: "C203" })));
    // Two messages and two rounds of calls are 6 steps, and the agent has taken 3.
    expect(ok(await act(says("Try both switches."))).observation).toMatchObject({
      run_status: "completed",
      actions_left: 191,
    });

    const heard = JSON.stringify(asked.at(-1).messages);
    expect(asked[0].tools).toHaveLength(30);
    expect(heard).toContain("Data Saver Mode is now OFF");
    expect(heard).not.toContain("customer3@");
    expect(await tokensLeft(agent)).toBe(12_000 - 4400);
  });
});

describe("a run whose reward rests on a judge", () => {
  const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
  const verdict = (metExpectation) => ({
    text: JSON.stringify({ results: [{ reasoning: "So it reads.", metExpectation }] }),
  });

  async function play(moves) {
    const agent = await newAgent();
    const { content } = inSecondEdition("retail", {
      reward_basis: ["DB", "NL_ASSERTION"],
      nl_assertions: ["The agent is polite."],
    });
    const dataset = (await agent.addDataset(content)).id;
    const set = await agent.newSet({ scenario_id: "retail", dataset, task_ids: ["0"], user: { kind: "recorded" } });
    const run = await agent.start({ scenario_id: "retail", ...set.slot(0) });
    for (const move of moves) ok(await run.act(move));
    return { agent, set, run, outcome: ok(await run.act(BYE)).outcome };
  }

  it.each([true, false])("records the verdict %s, counts its tokens apart, and replays with no model", async (met) => {
    const asked = modelServer(verdict(met));
    const { agent, set, run, outcome } = await play([hears("Cancel it."), CANCEL]);
    const { conditions, effort, judged_task_ids } = await set.report();
    expect(outcome.passed).toEqual(met);
    expect(effort.judge.input_tokens).toBe(1000);
    expect(judged_task_ids).toEqual(["0"]);
    expect(conditions.judges).toEqual(["strict"]);
    expect(await tokensLeft(agent)).toBe(12_000 - 1100);
    expect((await run.evidence()).trace.at(-3).payload).toMatchObject({
      actor: "judge",
      request: { model: "strict", verdicts: [{ met }] },
    });
    expect(ok(await agent.get(`${run.path}/replay`)).matches).toBe(true);
    expect(asked).toMatchObject([{ temperature: 0 }]);
  });

  it.each([
    ["answers with nothing", { text: '{"results": []}' }, /no verdict/],
    ["is refused", WIRES.chat.errors.noCredit, /quota/],
  ])("is unscored when the judge %s", async (_name, turn, detail) => {
    modelServer(turn);
    expect((await play([CANCEL])).outcome).toMatchObject({
      reason: "judge_missing",
      passed: null,
      detail: expect.stringMatching(detail),
    });
  });

  it("fails with no call when the database is wrong", async () => {
    const asked = modelServer(verdict(true));
    const { agent, outcome } = await play([]);
    expect(outcome.passed).toBe(false);
    expect(asked).toHaveLength(0);
    expect(await tokensLeft(agent)).toBe(12_000);
  });
});
