import { evictDurableObject } from "cloudflare:test";
import { beforeEach, expect, it } from "vitest";
import { breakTables, caller, captureLog, dumpDatabase, newAgent, newOwner, OBSERVE, ok } from "./lab.ts";

let owner;
let agent;
let run;
let token;
let player;
beforeEach(async () => {
  owner = await newOwner();
  agent = await newAgent(owner);
  run = await agent.start();
  ({ token } = ok(await agent.post(`${run.path}/token`)));
  player = caller({ Authorization: `Bearer ${token}` });
});

it("plays its run to a plain abort, also after an eviction, and is stored nowhere", async () => {
  await evictDurableObject(run.episode());
  ok(await player.post(`${run.path}/actions`, OBSERVE));
  ok(await player.post(`${run.path}/annotations`, { label: "l", note: "n", action_sequence: 1 }));
  const ended = ok(await player.post(`${run.path}/abort`, {}, "last"));

  expect(ended.outcome).toMatchObject({ reason: "aborted", passed: false });
  expect(ok(await player.post(`${run.path}/abort`, {}, "last"))).toEqual(ended);
  expect((await player.post(`${run.path}/actions`, OBSERVE)).code).toBe("run_terminal");
  expect(ok(await player.get(run.path)).history).toHaveLength(1);
  expect((await dumpDatabase()) + JSON.stringify(await run.evidence())).not.toContain(token.slice(3));
});

it("is the same when asked for again, and another for each run", async () => {
  expect(ok(await agent.post(`${run.path}/token`)).token).toBe(token);
  expect(ok(await agent.post(`${(await agent.start()).path}/token`)).token).not.toBe(token);
});

it.each(["infrastructure", "agent_failed"])("cannot abort with the reason %s", async (reason) => {
  expect((await player.post(`${run.path}/abort`, { reason })).code).toBe("forbidden");
  expect((await run.evidence()).run.status).toBe("active");
});

it("cannot be written into the trace", async () => {
  expect((await player.post(`${run.path}/actions`, { ...OBSERVE, reasoning: token })).code).toBe("credential_rejected");
});

it("falls with its key", async () => {
  await owner.delete(agent.keyPath);
  const replies = [await player.get(run.path), await player.post(`${run.path}/actions`, OBSERVE)];
  expect(replies.map(({ status }) => status)).toEqual([401, 401]);
});

it("plays while D1 is down, and reaches no more than before", async () => {
  captureLog();
  await breakTables("api_keys", "runs");
  ok(await player.post(`${run.path}/actions`, OBSERVE));
  ok(await player.get(run.path));
  const refused = [
    await player.get(`${run.path}/evidence`),
    await player.post(`${run.path}/abort`, { reason: "infrastructure" }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([503, 503]);
});
