import { expect, it } from "vitest";
import { BUILT_IN_PROVIDER } from "../../core/protocol/run.ts";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { BYE, hears, says } from "../support/service.ts";
import { count, newAgent, ok, RUNS } from "./lab.ts";

const CONDITIONS = { scenario_id: "retail", user: { kind: "recorded" } };
const call = (name, given) => ({ action: "call_tool", name, arguments: given });
const LOOK = call("list_all_product_types", {});
const LOSE = [says("I cannot help."), BYE];
const WIN = [
  ...findDomain("retail")
    .sample()
    .splits.test[0].actions.map((step) => call(step.name, JSON.parse(step.arguments))),
  ...LOSE,
];

/** A set whose one trial has failed. The agent took actions 2, 3 and 4. */
async function failure() {
  const agent = await newAgent();
  const set = await agent.newSet({ ...CONDITIONS, task_ids: ["0"], trials: 1 });
  const run = await agent.play([hears("Cancel it."), LOOK, LOOK, ...LOSE], { ...CONDITIONS, ...set.slot(0) });
  const from = (action_sequence, fields?) => ({
    ...CONDITIONS,
    fork_of: { run_id: run.id, action_sequence },
    ...fields,
  });
  const fork = async (at, moves, fields?) => (await agent.play(moves, from(at, fields))).id;
  return {
    agent,
    set,
    run,
    from,
    fork,
    bisect: (fork_ids, who = agent) => who.post(`${run.path}/bisection`, { fork_ids }),
    diagnosis: async () => ok(await agent.get(`${run.path}/diagnosis`)),
    /** Forks that win from before action 2, and lose from before action 3. */
    dropAtTwo: (fields?) => Promise.all([2, 2, 2, 3, 3, 3].map((at) => fork(at, at === 2 ? WIN : LOSE, fields))),
  };
}

it("works the drop out from the forks, and makes it the cause that reports read", async () => {
  const { agent, set, run, from, bisect, diagnosis, dropAtTwo } = await failure();
  const [before, evidence, ids] = [await diagnosis(), await run.evidence(), await dropAtTwo()];
  const unscored = await agent.start(from(2));
  ok(await unscored.abort({ reason: "infrastructure", detail: "The provider is down." }));

  const after = ok(await bisect([...ids, ...ids, unscored.id]));
  expect(after).toMatchObject({
    cause: { code: "chance_dropped", action_sequence: 2, basis: "rule", details: { bisected: true } },
    rules_candidates: before.candidates,
    bisection: {
      result: "found",
      action_sequence: 2,
      points: [
        { action_sequence: 2, wins: 3, trials: 3 },
        { action_sequence: 3, wins: 0, trials: 3 },
      ],
    },
  });
  expect(await diagnosis()).toEqual(after);
  expect(await set.report()).toMatchObject({ scored: 1, causes: [{ code: "chance_dropped" }] });
  expect(await run.evidence()).toEqual(evidence);
  expect(ok(await agent.get(`${RUNS}?fork_of=${run.id}`)).runs).toHaveLength(7);

  expect(ok(await bisect([ids[3]]))).toMatchObject({ cause: before.cause, bisection: { action_sequence: null } });
  expect((await set.report()).causes).toMatchObject([{ code: before.cause.code }]);
});

it("keeps a script's bisection without weighing it", async () => {
  const { bisect, diagnosis, dropAtTwo } = await failure();
  const { cause, findings } = await diagnosis();
  const ids = await dropAtTwo({ agent_metadata: { agent_name: "oracle", provider: BUILT_IN_PROVIDER } });
  expect(ok(await bisect(ids))).toMatchObject({ cause, findings, bisection: { action_sequence: 2, counts: false } });
});

it("refuses forks that are no evidence about this run, and keeps the last estimate", async () => {
  const { agent, run, from, fork, bisect, diagnosis } = await failure();
  const good = await fork(2, WIN);
  const stored = ok(await bisect([good]));
  const unscored = await agent.start(from(2));
  await unscored.abort({ reason: "infrastructure", detail: "The provider is down." });
  const cases = [
    [[], /fork_ids/],
    [[good, "run_unknown"], /no such run/],
    [[good, await (await failure()).fork(2, WIN)], /no such run/],
    [[good, run.id], /not a fork of this run/],
    [[good, (await agent.start(from(2))).id], /still active/],
    [[good, await fork(5, [BYE])], /does not begin on the agent's turn/],
    [[good, await fork(3, LOSE, { settings: { temperature: "1" } })], /another agent, settings or user/],
    [[unscored.id], /None of these forks is scored/],
  ];
  for (const [ids, message] of cases) {
    expect(await bisect(ids)).toMatchObject({ code: "invalid_request", text: expect.stringMatching(message) });
  }
  expect((await bisect([good], await newAgent())).code).toBe("run_not_found");
  expect((await agent.post(`${RUNS}/${good}/bisection`, { fork_ids: [good] })).text).toContain("The run passed");
  expect((await agent.post(`${unscored.path}/bisection`, { fork_ids: [good] })).text).toContain("is unscored");
  expect(await diagnosis()).toEqual(stored);
});

it("outlasts a fork that is deleted, and is deleted with its run", async () => {
  const { agent, set, fork, bisect, diagnosis } = await failure();
  const [others, id] = [await count("bisections"), await fork(2, WIN)];
  const stored = ok(await bisect([id]));
  ok(await agent.delete(`${RUNS}/${id}`));
  expect(await diagnosis()).toEqual(stored);
  expect((await bisect([id])).text).toContain("no such run");

  expect(await count("bisections")).toBe(others + 1);
  ok(await agent.delete(set.path));
  expect(await count("bisections")).toBe(others);
});
