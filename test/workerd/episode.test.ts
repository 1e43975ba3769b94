import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { describe, expect, it, vi } from "vitest";
import { checkReplay } from "../../core/episode/replay.ts";
import { randomHex } from "../../core/protocol/digest.ts";
import { verifyEvidence } from "../../core/protocol/seal.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { movesOf } from "../support/play.ts";
import { count, D1, ERASED, newAgent, objectStorage, ok, passMinutes, RUNS } from "./lab.ts";

const many = (length, make) => Promise.all(Array.from({ length }, (_, index) => make(index)));
const decided = ({ trace }) => actionsOf(trace).map(({ receipt_id, occurred_at, ...rest }) => rest);

it("behaves the same when evicted after every action", async () => {
  const agent = await newAgent();
  const [warm, cold] = [await agent.start(), await agent.start()];
  for (const move of [{ action: "flee" }, ...movesOf()]) {
    await evictDurableObject(cold.episode());
    await Promise.all([warm.act(move), cold.act(move)]);
  }
  const evidence = await cold.evidence();
  expect(decided(evidence)).toEqual(decided(await warm.evidence()));
  expect(evidence.run.outcome.reason).toBe("case_solved");
  expect(verifyEvidence(evidence)).toBe(true);
  expect(await objectStorage(cold.episode())).toEqual(ERASED);
});

it("gives 50 concurrent actions 50 receipts and a trace with no gaps", async () => {
  const run = await (await newAgent()).start();
  const receipts = await many(50, async (index) =>
    ok(await run.act({ action: "move", direction: index % 3 ? "east" : "west", index })),
  );
  await run.abort();
  const evidence = await run.evidence();
  expect(evidence.trace.map(({ sequence }) => sequence)).toEqual(Array.from({ length: 102 }, (_, index) => index + 1));
  for (const [index, { receipt_id, trace_sequence }] of receipts.entries()) {
    expect(evidence.trace[trace_sequence[0] - 1].payload).toMatchObject({ receipt_id, request: { index } });
  }
  expect(checkReplay(evidence.run, evidence.trace, missingApprentice).matches).toBe(true);
});

it("either seals or refuses each action that races an abort", async () => {
  const agent = await newAgent();
  const seen = new Set();
  for (const abortAt of [0, 5, 10, 15, 20]) {
    const run = await agent.start();
    const replies = await many(21, (index) => (index === abortAt ? run.abort() : run.act()));
    const raced = replies.filter((_, index) => index !== abortAt);
    const evidence = await run.evidence();
    const acknowledged = raced.filter(({ status }) => status === 200).map(({ body }) => body.receipt_id);
    expect(
      actionsOf(evidence.trace)
        .map(({ receipt_id }) => receipt_id)
        .sort(),
    ).toEqual(acknowledged.sort());
    expect(verifyEvidence(evidence)).toBe(true);
    for (const { code } of raced) seen.add(code ?? "ok");
  }
  expect(seen).toEqual(new Set(["ok", "run_terminal"]));
});

it("gives the same digests alone as among 50 concurrent runs", async () => {
  const agent = await newAgent();
  const play = async (moves) => {
    const run = await agent.start();
    for (const move of moves) await run.act(move);
    return decided(await run.evidence());
  };
  const scripts = [movesOf().slice(0, 4), movesOf().slice(3, 7)];
  const alone = [await play(scripts[0]), await play(scripts[1])];
  const together = await many(50, (index) => play(scripts[index % 2]));
  expect(together).toEqual(together.map((_, index) => alone[index % 2]));
});

it("takes an action with no D1 query, and wakes by reading no history", async () => {
  const run = await (await newAgent()).start();
  const costOfColdAction = async () => {
    await evictDurableObject(run.episode());
    const exec = await runInDurableObject(run.episode(), (_, { storage }) => vi.spyOn(storage.sql, "exec"));
    const prepare = vi.spyOn(D1(), "prepare").mockClear();
    ok(await run.act(undefined, randomHex(8)));
    const total = (counter) => exec.mock.results.reduce((sum, { value }) => sum + value[counter], 0);
    return runInDurableObject(run.episode(), () => ({
      d1: prepare.mock.calls.length,
      read: total("rowsRead"),
      written: total("rowsWritten"),
    }));
  };
  await run.act(undefined, "first");
  const early = await costOfColdAction();
  await many(137, (index) => run.act(undefined, `key ${index}`));
  // The second row written is the Idempotency-Key's index entry.
  expect(early).toMatchObject({ d1: 0, written: 2 });
  expect(await costOfColdAction()).toEqual(early);
});

it("never lets a trace's time run backward", async () => {
  const run = await (await newAgent()).start();
  passMinutes(-5);
  await run.act();
  const times = (await run.evidence()).trace.map(({ occurred_at }) => occurred_at);
  expect(times).toEqual(times.toSorted());
});

it("ends at the trace limit, and stores 16 MiB in chunks", async () => {
  const agent = await newAgent();
  const run = await agent.start();
  const noise = () => Array.from({ length: 4 }, () => randomHex(32_000)).join("");
  let receipt;
  do receipt = ok(await run.act({ action: "observe", reasoning: noise() }));
  while (receipt.outcome.status === "active");

  expect(receipt).toMatchObject({
    action_sequence: 33,
    response: { ok: true },
    outcome: { reason: "trace_limit", passed: false, failure: { category: "outcome" } },
  });
  await run.episode().settle();
  expect(await count("trace_chunks")).toBeGreaterThan(10);
  const evidence = await run.evidence();
  expect(verifyEvidence(evidence)).toBe(true);
  expect(checkReplay(evidence.run, evidence.trace, missingApprentice).matches).toBe(true);
  expect(ok(await agent.get(`${run.path}/diagnosis`)).cause.code).toBe("trace_limit");
});

describe("the idle deadline", () => {
  const INTERRUPTED = { status: "aborted", reason: "episode_interrupted", passed: null };

  it("is 30 minutes from the last action, and an alarm keeps it", async () => {
    const run = await (await newAgent()).start();
    passMinutes(29);
    ok(await run.act());
    const deadline = Date.now() + 30 * 60_000;
    passMinutes(29);
    ok(await run.annotate());
    await runDurableObjectAlarm(run.episode());
    expect((await objectStorage(run.episode())).alarm).toBe(deadline);

    passMinutes(1);
    await evictDurableObject(run.episode());
    await runDurableObjectAlarm(run.episode());
    expect(await objectStorage(run.episode())).toEqual(ERASED);
    expect(await run.evidence()).toMatchObject({ run: { outcome: INTERRUPTED }, integrity: { status: "verified" } });
  });

  it("holds when the alarm is late", async () => {
    const agent = await newAgent();
    const [acted, listed] = [await agent.start(), await agent.start()];
    passMinutes(30);
    expect((await acted.act()).code).toBe("run_terminal");
    expect(ok(await agent.get(RUNS)).runs).toMatchObject([{ outcome: INTERRUPTED }, { outcome: INTERRUPTED }]);
    await Promise.all([acted.episode().settle(), listed.episode().settle()]);
  });
});
