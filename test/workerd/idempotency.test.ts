import { evictDurableObject } from "cloudflare:test";
import { expect, it } from "vitest";
import { movesOf } from "../support/play.ts";
import { count, newAgent, newOwner, ok, RUNS } from "./lab.ts";

const START = { scenario_id: "missing_apprentice" };
const distinct = (replies) => new Set(replies.map((reply) => ok(reply) && reply.text)).size;
const atOnce = (send) => Promise.all(Array.from({ length: 10 }, () => send()));

it("starts one run for one key, and repeats the first reply until the run is deleted", async () => {
  const agent = await newAgent();
  const start = () => agent.post(RUNS, START, "k");
  const replies = await atOnce(start);
  const path = `${RUNS}/${replies[0].body.run.id}`;
  await agent.post(`${path}/actions`, { action: "move", direction: "east" });
  await agent.post(`${path}/abort`);
  expect(distinct([...replies, await start()])).toBe(1);
  expect(await count("runs")).toBe(1);
  expect((await agent.post(`${path}/actions`)).code).toBe("run_terminal");
  expect((await agent.post(RUNS, { ...START, participant_code: "P" }, "k")).code).toBe("idempotency_conflict");

  await agent.delete(path);
  expect(ok(await start()).run.id).not.toBe(replies[0].body.run.id);
});

it("repeats each write to the byte: in flight, after an eviction and after the hand-over", async () => {
  const run = await (await newAgent()).start();
  const [act, annotate, abort] = [
    () => run.act({ action: "quests" }, "k"),
    () => run.annotate({}, "k"),
    () => run.abort({}, "k"),
  ];
  const acts = await atOnce(act);
  const annotations = await atOnce(annotate);
  await run.act({ action: "move", direction: "east" });
  await evictDurableObject(run.episode());
  acts.push(await act());
  expect((await run.act({ action: "observe" }, "k")).code).toBe("idempotency_conflict");
  const aborts = await atOnce(abort);

  expect({
    acts: distinct([...acts, await act()]),
    annotations: distinct([...annotations, await annotate()]),
    aborts: distinct([...aborts, await abort()]),
  }).toEqual({ acts: 1, annotations: 1, aborts: 1 });
  expect((await run.act({ action: "observe" }, "k")).code).toBe("idempotency_conflict");
  expect((await run.evidence()).trace).toHaveLength(7);
});

it("repeats the action that ended the run", async () => {
  const run = await (await newAgent()).start();
  const moves = movesOf("preparing");
  for (const move of moves.slice(0, -1)) await run.act(move);
  const replies = [...(await atOnce(() => run.act(moves.at(-1), "last"))), await run.act(moves.at(-1), "last")];
  expect(distinct(replies)).toBe(1);
  expect(replies[0].body.outcome.reason).toBe("player_died");
});

it("does not remember a refusal", async () => {
  const run = await (await newAgent()).start();
  expect((await run.annotate({}, "k")).status).toBe(400);
  await run.act();
  expect((await run.annotate({}, "k")).status).toBe(200);
});

it("scopes a key to its credential and its path", async () => {
  const owner = await newOwner();
  const [one, two] = [await newAgent(owner), await newAgent(owner)];
  expect(distinct([await one.post(RUNS, START, "k"), await two.post(RUNS, START, "k")])).toBe(2);

  const runs = [await one.start(), await one.start()];
  for (const run of runs) await run.abort();
  const note = (run) => one.post(`${run.path}/notes`, { label: "l", note: "n" }, "k");
  expect(distinct(await atOnce(() => note(runs[0])))).toBe(1);
  expect(distinct([await note(runs[0]), await note(runs[1])])).toBe(2);
});
