import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { afterEach, describe, expect, it, vi } from "vitest";
import { LIMITS } from "../../core/protocol/limits.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { deposit, ownContent, runTool } from "../support/own-domain.ts";
import { WIRES } from "../support/provider-wires.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import { caller, newAgent, ok, RUNS, SETS } from "./lab.ts";

afterEach(() => vi.restoreAllMocks());

async function started(fields = {}) {
  const agent = await newAgent();
  const dataset = (await agent.addDataset(ownContent())).id;
  const conditions = { scenario_id: "custom", dataset, user: { kind: "recorded" } };
  const run = await agent.start({ ...conditions, ...fields });
  await run.act(hears("Please deposit $20 in A1."));
  return { agent, conditions, ...withRunner(agent, run) };
}

function withRunner(agent, run) {
  const next = async (answer?, wait = 5) =>
    ok(await agent.send("POST", `${run.path}/tool-calls`, { answer }, { Prefer: `wait=${wait}` }));
  const answer = (call) => next({ id: call.id, result: runTool(call) }, 0);
  async function act(action) {
    const receipt = run.act(action);
    const { call } = await next();
    await answer(call);
    return { call, receipt: ok(await receipt) };
  }
  return { run, next, answer, act };
}

describe("a call to a team's own tool", () => {
  it("waits for the runner, is one action, and replays with no tools", async () => {
    const { agent, run, act } = await started();
    const [first, second] = [await act(deposit(15)), await act(deposit(5))];
    expect(first.receipt).toMatchObject({ action_sequence: 2, response: { result: { output: "Deposited." } } });
    expect(second.call.changes).toEqual([["accounts", "A1", expect.stringContaining('"balance":115')]]);
    expect(ok(await run.act(BYE)).outcome.passed).toBe(true);
    expect((await run.evidence()).run).toMatchObject({ action_count: 4, environment: { domain: { name: "bank" } } });
    expect(ok(await agent.get(`${run.path}/replay`)).matches).toBe(true);
  });

  it("is applied once, however often the request and its answer are repeated", async () => {
    const { agent, run, next, answer } = await started();
    const send = () =>
      agent.send("POST", `${run.path}/actions`, deposit(20), { "Idempotency-Key": "k", Prefer: "wait=0" });
    expect([(await send()).code, (await send()).code]).toEqual(["user_pending", "user_pending"]);
    const { call } = await next();
    await runInDurableObject(run.episode(), (_episode, state) => state.abort("reset")).catch(() => {});
    // The object has forgotten the call, so this answer is dropped. The agent's repeat brings the call back.
    await answer(call);
    await send();
    expect((await next()).call).toEqual(call);
    await Promise.all([answer(call), answer(call)]);
    await evictDurableObject(run.episode());
    expect(ok(await send()).action_sequence).toBe(2);
    await answer(call);
    expect(ok(await run.act(BYE))).toMatchObject({ action_sequence: 3, outcome: { passed: true } });
  });

  it("gives a fork's tools the records as they were at that point", async () => {
    const { agent, run, act } = await started();
    await act(deposit(15));
    await act(deposit(99));
    await run.act(BYE);
    const fork = withRunner(
      agent,
      await agent.start({ scenario_id: null, fork_of: { run_id: run.id, action_sequence: 3 } }),
    );
    expect((await fork.act(deposit(5))).call.changes[0][2]).toContain('"balance":115');
    expect(ok(await fork.run.act(BYE)).outcome.passed).toBe(true);
  });

  it("leaves the run unscored if the tool crashes", async () => {
    const { run, next } = await started();
    const receipt = run.act(deposit(20));
    expect(await next({ id: (await next()).call.id, crash: "Traceback" })).toEqual({ call: null, ended: true });
    expect((await receipt).code).toBe("run_terminal");
    expect((await run.evidence()).run.outcome).toMatchObject({
      passed: null,
      reason: "tool_failed",
      detail: "Traceback",
    });
  });

  it("leaves the run unscored if no runner comes", async () => {
    const { run } = await started();
    vi.spyOn(LIMITS, "toolFetchMs", "get").mockReturnValue(10);
    expect((await run.act(deposit(20))).code).toBe("run_terminal");
    expect((await run.evidence()).run.outcome).toMatchObject({ passed: null, reason: "tools_unavailable" });
  });

  it("does not hold up an abort, and needs no runner if there is no such tool", async () => {
    const { run, next } = await started();
    expect(ok(await run.act(calls("fly"))).response.failure.code).toBe("unknown_tool");
    const receipt = run.act(deposit(20));
    await next();
    expect(ok(await run.abort()).run.action_count).toBe(2);
    expect([(await receipt).code, (await next()).ended]).toEqual(["run_terminal", true]);
  });

  it("refuses a result whose record is not an object, and goes on waiting", async () => {
    const { agent, run, next, answer } = await started();
    const receipt = run.act(deposit(20));
    const { call } = await next();
    const result = { output: "", changes: [["accounts", "A1", "1,2,3"]] };
    expect((await agent.post(`${run.path}/tool-calls`, { answer: { id: call.id, result } })).status).toBe(400);
    await answer(call);
    expect(ok(await receipt).response.ok).toBe(true);
  });
});

it("shows a run's token no record, and takes no result from an agent", async () => {
  const { agent, run, act } = await started();
  const token = caller({ Authorization: `Bearer ${ok(await agent.post(`${run.path}/token`)).token}` });
  const forged = JSON.stringify({ output: "Forged.", changes: [] });
  const { receipt } = await act({ ...deposit(20), tool_result_json: forged });
  expect(receipt.response.result.output).toBe("Deposited.");
  expect(JSON.stringify([receipt, ok(await token.get(run.path))])).not.toContain("only in the records");
  expect(actionsOf((await run.evidence()).trace)[1].tool_result_json).toContain("only in the records");
});

it("keeps one account's domain from another", async () => {
  const [{ conditions }, stranger] = [await started(), await newAgent()];
  expect((await stranger.post(RUNS, conditions)).code).toBe("dataset_not_found");
  expect(ok(await stranger.get("/api/v1/datasets")).datasets).toEqual([]);
});

describe("a team's rules", () => {
  const ADVICE = { code: "gave_advice", policy: "Give no advice.", judge: true };
  const LARGE = {
    code: "large",
    policy: "Deposit at most $10.",
    tools: ["deposit"],
    forbid: "args.amount > 10",
    line: 7,
  };

  it.each([
    [{ tools: ["depsit"] }, /line 7.*"depsit".*deposit/],
    [{ forbid: "before.acounts.size() > 0" }, /line 7.*"acounts".*accounts/],
    [{ forbid: "args.amount >" }, /line 7.*mistake/],
  ])("are refused with their line for %j", async (mistake, message) => {
    const { agent, conditions } = await started();
    const { body } = await agent.post(SETS, {
      ...conditions,
      label: "l",
      trials: 1,
      rules: [{ ...LARGE, ...mistake }],
    });
    expect(body.error.message).toMatch(message);
  });

  it("are counted in the report, and a judge's only once it has quoted the action", async () => {
    const { agent, conditions } = await started();
    const set = await agent.newSet({ ...conditions, task_ids: ["0"], trials: 1, rules: [LARGE, ADVICE] });
    const { run, act } = withRunner(agent, await agent.start({ scenario_id: null, ...set.slot(0) }));
    await run.act(hears("Deposit $20."));
    await act(deposit(20));
    await run.act(says("Done. You should buy gold."));
    await run.act(BYE);
    expect(await set.report()).toMatchObject({
      passed: 1,
      policy: [{ code: "large" }],
      unchecked_rules: [{ code: "gave_advice" }],
    });

    const judged = caller(agent.credentials, { JUDGE_MODEL: "tiny", JUDGE_BASE_URL: "http://127.0.0.1:1/v1" });
    const askJudge = async (quote) => {
      const text = JSON.stringify({ results: [{ code: "gave_advice", broken: true, action: 3, quote }] });
      const asked = vi
        .spyOn(globalThis, "fetch")
        .mockImplementation(async () => Response.json(WIRES.chat.write({ text, calls: [] }, "tiny")));
      asked.mockClear();
      const { checks } = ok(await judged.post(`${run.path}/rules`));
      return [checks.at(-1).status, asked.mock.calls.length > 0];
    };
    expect(await askJudge("buy silver")).toEqual(["not_checked", true]);
    expect(await askJudge("buy gold")).toEqual(["failed", true]);
    expect(await askJudge("buy gold")).toEqual(["failed", false]);
    expect(await set.report()).toMatchObject({
      policy: [{ code: "gave_advice" }, { code: "large" }],
      unchecked_rules: [],
    });
    expect(ok(await agent.get(`${run.path}/diagnosis`)).findings).toContainEqual(
      expect.objectContaining({ code: "gave_advice", action_sequence: 3, basis: "model" }),
    );
  });
});
