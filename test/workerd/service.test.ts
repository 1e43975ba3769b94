import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { WIRES } from "../support/provider-wires.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import { count, D1, newAgent, newOwner, ok, passMinutes, RUNS, SETS } from "./lab.ts";

const DATASETS = "/api/v1/datasets";
const RETAIL = { scenario_id: "retail" };
const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
const SECRET = "pending order #W2611340, which";

async function upload(agent, content) {
  const text = JSON.stringify(content);
  const parts = [];
  for (const part of [text.slice(0, 50), text.slice(50)])
    parts.push(ok(await agent.post(`${DATASETS}/parts`, { text: part })).part);
  return agent.post(DATASETS, { parts });
}

/** Stands in for the operator's model server. Each reply costs 1,100 tokens. */
function userModel(reply) {
  let asked = 0;
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async () => {
    const turn = await reply(++asked);
    return Response.json(turn.body ?? WIRES.chat.write({ text: turn, calls: [] }, "tiny"), { status: turn.status });
  });
  onTestFinished(() => spy.mockRestore());
  return { fields: (kind = "llm") => ({ ...RETAIL, user: { kind, model: "tiny" } }), asked: () => asked };
}
const tokensLeft = async (agent) => ok(await agent.get("/api/v1/models")).budget.tokens_left;

describe("a scripted customer", () => {
  it("opens with the start, and answers within the receipt, the same on every repeat", async () => {
    const agent = await newAgent();
    const start = () => agent.post(RUNS, RETAIL, "start");
    const started = await start();
    const { run, observation } = ok(started);
    expect(run.action_count).toBe(1);
    expect(observation.turn).toBe("agent");
    expect(observation.message).toContain("#W2611340");

    const send = (action, key) => agent.post(`${RUNS}/${run.id}/actions`, action, key);
    const asked = await send(says("Your email?"), "ask");
    expect(ok(asked)).toMatchObject({
      action_sequence: 2,
      observation: { actions_left: 29, message: expect.stringContaining("mia.li") },
    });
    await evictDurableObject(env.EPISODES.getByName(run.id));
    await send(CANCEL);
    expect((await send(says("Your email?"), "ask")).text).toBe(asked.text);

    const last = await send(says("Done."), "last");
    expect(ok(last)).toMatchObject({
      action_sequence: 5,
      outcome: { passed: true },
      observation: { run_status: "completed" },
    });
    expect(
      [await send(says("Done."), "last"), await send(says("Your email?"), "ask"), await start()].map(
        ({ text }) => text,
      ),
    ).toEqual([last.text, asked.text, started.text]);
    expect(ok(await agent.get(`${RUNS}/${run.id}/replay`)).matches).toBe(true);
  });

  it("takes concurrent messages in turn", async () => {
    const run = await (await newAgent()).start(RETAIL);
    const receipts = await Promise.all([1, 2, 3].map(() => run.act(says("Your email?"))));
    expect(receipts.map(({ body }) => body.action_sequence).sort()).toEqual([2, 4, 6]);
  });

  it("plays on in a fork at an action of the agent's, which keeps 10.0 apart from 10", async () => {
    const agent = await newAgent();
    const send =
      '{"action": "call_tool", "name": "send_certificate", "arguments": {"user_id": "ines_carvalho_4102", "amount": 200.0}, "usage": {}}';
    const parent = await agent.play([send, says("Done.")], { scenario_id: "airline", task_id: "5" });
    const fork = (action_sequence) => agent.post(RUNS, { fork_of: { run_id: parent.id, action_sequence } });
    expect((await fork(1)).code).toBe("invalid_request");
    expect((await fork(4)).code).toBe("invalid_request");
    const { run } = ok(await fork(3));
    await agent.post(`${RUNS}/${run.id}/actions`, says("Done."));
    expect(ok(await agent.get(`${RUNS}/${run.id}/diagnosis`)).cause.code).toBe("number_format");
  });
});

describe("a model as the customer", () => {
  it("keeps its thoughts and the task from everything that the key can read, until the end", async () => {
    const model = userModel(() => `Thought: I have a ${SECRET} I will hide.\nUser Response: Hello.`);
    const agent = await newAgent();
    const run = await agent.start(model.fields("react"));
    const replies = [
      await run.act(says("Yes?")),
      ...(await Promise.all(["", "/evidence", "/export"].map((path) => agent.get(run.path + path)))),
      await agent.get(RUNS),
    ];
    expect(JSON.stringify(replies.map(ok))).not.toContain(SECRET);
    expect((await run.evidence()).trace[1].payload).toEqual({ action_sequence: 1, withheld: true });

    await run.abort();
    const { trace, integrity } = await run.evidence();
    expect(integrity.status).toBe("verified");
    expect(trace[1].payload.request.reasoning).toContain(SECRET);
    expect(ok(await agent.get(`${run.path}/replay`)).matches).toBe(true);
    expect(model.asked()).toBe(2);
  });

  it("is waited for, asked once, and can be cut short by an abort", async () => {
    let slow = false;
    const model = userModel(async () => {
      for (let waited = 0; slow && waited < 500; waited++) await scheduler.wait(20);
      return "Hello.";
    });
    const agent = await newAgent();
    const run = await agent.start(model.fields());
    const impatiently = (key) =>
      agent.send("POST", `${run.path}/actions`, says("Yes?"), { "Idempotency-Key": key, Prefer: "wait=0" });
    slow = true;
    expect([(await impatiently("a")).code, (await impatiently("a")).code, (await impatiently("b")).code]).toEqual(
      Array(3).fill("user_pending"),
    );
    slow = false;
    expect(ok(await run.act(says("Yes?"), "a")).action_sequence).toBe(2);
    expect(model.asked()).toBe(2);

    slow = true;
    const waiting = run.act(says("Yes?"));
    await vi.waitUntil(() => model.asked() === 3, { timeout: 15_000 });
    ok(await run.abort());
    slow = false;
    expect(ok(await waiting).outcome.reason).toBe("aborted");
  });

  it.each([
    ["stays blank", () => "", "user_failed", 4],
    ["is refused", () => WIRES.chat.errors.noCredit, "user_failed", 2],
    ["passes the run's cap", () => "Go on.", "budget_exhausted", 5],
  ])("leaves the run unscored when it %s", async (_name, reply, reason, asked) => {
    const model = userModel((turn) => (turn === 1 ? "Hello." : reply()));
    const run = await (await newAgent()).start(model.fields());
    let outcome = { status: "active" };
    while (outcome.status === "active") ({ outcome } = ok(await run.act(says("Yes?"))));
    expect(outcome.reason).toEqual(reason);
    expect(outcome.passed).toBeNull();
    expect(model.asked()).toEqual(asked);
  });

  it("reserves a cap for each run, gives back what is not spent, and starts anew each month", async () => {
    const model = userModel(() => "Hello.");
    const agent = await newAgent();
    const starts = await Promise.all([1, 2, 3, 4].map(() => agent.post(RUNS, model.fields())));
    expect(starts.map(({ status }) => status).sort()).toEqual([200, 200, 429, 429]);
    expect(await tokensLeft(agent)).toBe(2000);

    for (const { body } of starts.filter(({ status }) => status === 200)) {
      await agent.post(`${RUNS}/${body.run.id}/abort`);
      ok(await agent.delete(`${RUNS}/${body.run.id}`));
    }
    expect(await tokensLeft(agent)).toBe(12_000 - 2200);
    const set = await agent.newSet(model.fields());
    await agent.start({ ...RETAIL, ...set.slot(0) });
    ok(await agent.delete(set.path));
    expect(await tokensLeft(agent)).toBe(12_000 - 2200 - 5000);
    passMinutes(32 * 24 * 60);
    expect(await tokensLeft(agent)).toBe(12_000);
  });

  it("is counted apart from the agent", async () => {
    const model = userModel((turn) => (turn === 1 ? "Hello." : "###STOP###"));
    const agent = await newAgent();
    const set = await agent.newSet({ ...model.fields(), task_ids: ["0"] });
    await agent.play([{ ...CANCEL, usage: { input_tokens: 7 } }, says("Done.")], { ...RETAIL, ...set.slot(0) });
    const { effort, policy, conditions } = await set.report();
    expect(effort.agent.input_tokens).toBe(7);
    expect(effort.user).toEqual({ input_tokens: 2000, output_tokens: 200, cost_microusd: null });
    expect(conditions.user).toEqual(model.fields().user);
    expect(policy.map(({ code }) => code)).toEqual(["acted_before_identifying", "write_without_confirmation"]);
  });
});

describe("a data set", () => {
  it("belongs to its account, has one id for one content, and costs an action no query", async () => {
    const owner = await newOwner();
    const [agent, sibling, stranger] = [await newAgent(owner), await newAgent(owner), await newAgent()];
    const content = { ...retail.sample(), policy: "Be kind." };
    const { dataset } = ok(await upload(agent, content));
    expect(ok(await upload(sibling, content)).dataset).toEqual(dataset);
    expect(ok(await owner.get(DATASETS)).datasets).toEqual([dataset]);

    const run = await sibling.start({ ...RETAIL, dataset: "tau-bench" });
    expect(ok(await sibling.get(run.path)).briefing.instructions).toBe("Be kind.");
    const queries = vi.spyOn(D1(), "prepare");
    await evictDurableObject(run.episode());
    ok(await run.act(CANCEL));
    expect(queries).not.toHaveBeenCalled();

    const tries = [
      await stranger.post(RUNS, { ...RETAIL, dataset: dataset.id }),
      await upload(stranger, { derived_from: dataset.id, splits: content.splits }),
    ];
    expect(tries.map(({ code }) => code)).toEqual(Array(2).fill("dataset_not_found"));
    expect(ok(await stranger.get(DATASETS)).datasets).toEqual([]);
  });

  it.each([
    ["another domain's", (content) => Object.assign(content, { scenario_id: "airline" }), "airline has the tables"],
    ["a broken record", (content) => content.tables.orders.push(["#W1", '{"status": 1}']), "orders, record #W1"],
    [
      "a record in another form",
      (content) => content.tables.orders.push(["#W1", '{"a":1}']),
      "form that a tool prints",
    ],
    [
      "a task with an unknown tool",
      (content) => content.splits.test[3].actions.push({ name: "fly", arguments: "{}" }),
      "task 3",
    ],
  ])("is refused if it is %s, and not stored", async (_name, spoil, cause) => {
    const content = retail.sample();
    spoil(content);
    expect((await upload(await newAgent(), content)).body.error.message).toContain(cause);
    expect(await count("datasets")).toBe(0);
  });
});

it.each([
  [{ ...RETAIL, split: "train" }, "has test"],
  [{ ...RETAIL, task_id: "12" }, "unknown task"],
  [{ ...RETAIL, user: { kind: "llm", model: "http://127.0.0.1/v1" } }, "offers tiny"],
  [{ ...RETAIL, user: { kind: "llm", model: "tiny", base_url: "x" } }, "user"],
  [{ scenario_id: "missing_apprentice", user: { kind: "scripted" } }, "takes no user"],
])("refuses to start %j", async (fields, cause) => {
  const { code, body } = await (await newAgent()).post(RUNS, fields);
  expect(code).toBe("invalid_request");
  expect(body.error.message).toContain(cause);
});

it("ends only an import as aborted_upstream, which is scored", async () => {
  const agent = await newAgent();
  const { trial_set } = ok(
    await agent.post(SETS, { ...RETAIL, label: "l", trials: 1, origin: "import", user: { kind: "recorded" } }),
  );
  const [live, imported] = [
    await agent.start(RETAIL),
    await agent.start({ ...RETAIL, trial_set_id: trial_set.id, task_id: "0", trial: 0 }),
  ];
  const [refused, ended] = [
    await live.abort({ reason: "aborted_upstream" }),
    await imported.abort({ reason: "aborted_upstream" }),
  ];
  expect(refused.code).toBe("invalid_request");
  expect(ok(ended).outcome.passed).toBe(false);
});

it("keeps a model's latest opinion beside the findings and outside the seal, until the run goes", async () => {
  const agent = await newAgent();
  const run = await agent.play([hears("Hi."), { ...says("No."), source_index: 7 }, BYE], {
    ...RETAIL,
    user: { kind: "recorded" },
  });
  const before = await run.evidence();
  const opine = (message, action_sequence = 2) =>
    agent.post(`${run.path}/opinions`, { model: "m", code: "c", owner: "task", action_sequence, message });
  expect([(await opine("First.")).status, (await opine("Second.")).status, (await opine("Late.", 4)).status]).toEqual([
    200, 200, 400,
  ]);

  const { review, ...after } = ok(await agent.get(`${run.path}/export`));
  expect(after).toEqual(before);
  expect(review.diagnosis.cause.basis).toBe("rule");
  expect(review.diagnosis.findings.filter(({ basis }) => basis === "model")).toMatchObject([
    { message: "Second.", details: { model: "m" } },
  ]);
  ok(await agent.delete(run.path));
  expect(await count("opinions")).toBe(0);
});
