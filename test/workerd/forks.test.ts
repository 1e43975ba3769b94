import { evictDurableObject } from "cloudflare:test";
import { expect, it, vi } from "vitest";
import { verifyEvidence } from "../../core/protocol/seal.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { playAlone } from "../support/agents.ts";
import { movesOf } from "../support/play.ts";
import { captureLog, count, D1, newAgent, ok, RUNS } from "./lab.ts";

const forkOf = (run, action_sequence) => ({ scenario_id: undefined, fork_of: { run_id: run.id, action_sequence } });

it("steps the earlier actions into a trace of its own, without annotations or usage", async () => {
  const agent = await newAgent();
  const parent = await agent.start({ max_actions: 60, participant_code: "P1" });
  const moves = movesOf("remembering");
  await parent.act({ ...moves[0], reasoning: "first", usage: { input_tokens: 9 } });
  await parent.annotate();
  for (const move of moves.slice(1)) await parent.act(move);
  const before = await parent.evidence();

  const start = () => agent.post(RUNS, forkOf(parent, 35), "k");
  const started = ok(await start());
  expect(started.observation).toEqual(actionsOf(before.trace)[34].before_observation);
  expect(started.run).toMatchObject({
    origin: "fork",
    action_count: 34,
    participant_code: null,
    expires_at: before.run.expires_at,
    deterministic_inputs: { max_actions: 60 },
  });
  const path = `${RUNS}/${started.run.id}`;
  expect(ok(await agent.get(path)).history.map(({ inherited }) => inherited)).toEqual(Array(34).fill(true));

  for (const move of movesOf().slice(34)) await agent.post(`${path}/actions`, move);
  const evidence = ok(await agent.get(`${path}/evidence`));
  const actions = actionsOf(evidence.trace);
  expect(evidence.run.outcome.passed).toBe(true);
  expect(verifyEvidence(evidence)).toBe(true);
  expect(evidence.trace).toHaveLength(102);
  expect(actions[0].request).toEqual({ ...moves[0], reasoning: "first" });
  expect(actions[33].inherited).toBe(true);
  expect(actions[34].inherited).toBeUndefined();
  expect(ok(await agent.get(`${path}/replay`))).toEqual({ matches: true, first_mismatch: null });
  expect(ok(await start())).toEqual(started);
  expect(await parent.evidence()).toEqual(before);
});

it("forks at any state that had not ended, and nowhere else", async () => {
  const agent = await newAgent();
  const moves = movesOf("preparing");
  const [died, aborted, active] = [await agent.play(moves), await agent.play(moves.slice(0, 2)), await agent.start()];
  const cases = [
    [died, 1, undefined],
    [died, moves.length, undefined],
    [died, moves.length + 1, "invalid_request"],
    [died, 0, "invalid_request"],
    [aborted, 3, undefined],
    [aborted, 4, "invalid_request"],
    [active, 1, "run_active"],
    [await (await newAgent()).play([]), 1, "run_not_found"],
  ];
  for (const [run, at, code] of cases)
    expect((await agent.post(RUNS, forkOf(run, at))).code, `fork at ${at}`).toBe(code);
});

it("lets the oracle win from just before the first damage, and not from just after", async () => {
  const agent = await newAgent();
  for (const [name, trial] of [
    ["flaky", 0],
    ["flaky", 1],
    ["flaky", 2],
    ["random", 0],
    ["random", 1],
  ]) {
    const { requests } = playAlone(name, trial);
    const parent = await agent.play(requests);
    const damage = ok(await agent.get(`${parent.path}/diagnosis`)).first_damage?.action_sequence;
    const passedFrom = async (at) => {
      const rest = playAlone("oracle", 0, { inherited: requests.slice(0, at - 1) }).requests.slice(at - 1);
      return (await (await agent.play(rest, forkOf(parent, at))).evidence()).run.outcome.passed;
    };
    expect(await passedFrom(damage ?? requests.length + 1)).toBe(true);
    if (damage < requests.length) expect(await passedFrom(damage + 1)).toBe(false);
  }
});

it("says when a fork's cause is an action that it inherited", async () => {
  const agent = await newAgent();
  const parent = await agent.play(movesOf("remembering"));
  const causeFrom = async (at) =>
    ok(await agent.get(`${(await agent.play([], forkOf(parent, at))).path}/diagnosis`)).cause;
  expect(await causeFrom(36)).toMatchObject({ code: "forgot_detail", details: { inherited: true } });
  expect(await causeFrom(35)).toMatchObject({ code: "gave_up", message: expect.not.stringContaining("inherited") });
});

it("wakes a fork as it does any run, and deletes forks of forks with their root", async () => {
  const agent = await newAgent();
  const root = await agent.play(movesOf().slice(0, 3));
  const child = await agent.play([], forkOf(root, 3));
  const grandchild = await agent.start(forkOf(child, 3));
  await evictDurableObject(grandchild.episode());
  expect(ok(await grandchild.act()).action_sequence).toBe(3);
  ok(await agent.delete(root.path));
  expect(await count("runs")).toBe(0);
  expect((await grandchild.act()).status).toBe(404);
});

it("waits for a parent that D1 does not have yet", async () => {
  captureLog();
  const agent = await newAgent();
  const failing = vi.spyOn(D1(), "batch").mockRejectedValue(new Error("D1_ERROR: Network connection lost."));
  const parent = await agent.play(movesOf().slice(0, 2));
  expect((await agent.post(RUNS, forkOf(parent, 2))).status).toBe(503);
  expect(await count("runs")).toBe(1);
  failing.mockRestore();
  expect(ok(await agent.post(RUNS, forkOf(parent, 2))).run.action_count).toBe(1);
});

it("diffs two ended runs of the caller's, and replays only an ended one", async () => {
  const agent = await newAgent();
  const [lost, won, active] = [
    await agent.play(movesOf("remembering")),
    await agent.play(movesOf()),
    await agent.start(),
  ];
  const foreign = await (await newAgent()).play([]);
  expect(ok(await agent.get(`${lost.path}/diff/${won.id}`)).first_difference).toMatchObject({
    action_sequence: 35,
    other_action_sequence: 35,
  });
  const refused = [
    `${lost.path}/diff/${active.id}`,
    `${active.path}/diff/${won.id}`,
    `${active.path}/replay`,
    `${lost.path}/diff/${foreign.id}`,
  ];
  expect(await Promise.all(refused.map(async (path) => (await agent.get(path)).code))).toEqual([
    "run_active",
    "run_active",
    "run_active",
    "run_not_found",
  ]);
});
