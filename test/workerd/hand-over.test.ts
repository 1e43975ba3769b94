import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, expect, it, vi } from "vitest";
import { verifyEvidence } from "../../core/protocol/seal.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { archive } from "../../store/archive.ts";
import { connect } from "../../store/database.ts";
import { breakTables, captureLog, count, D1, ERASED, newAgent, objectStorage, ok, passMinutes, RUNS } from "./lab.ts";

let agent;
let run;
let log;
beforeEach(async () => {
  log = captureLog();
  agent = await newAgent();
  run = await agent.start();
  await run.act({ action: "observe", reasoning: "private thoughts" });
});

const row = () => env.DB.prepare("SELECT status, verdict, cause_code, diagnosis_version FROM runs").first();

it("puts the verdict and the cause on the run's row before it replies, and then erases the object", async () => {
  await run.abort();
  expect(await row()).toEqual({
    status: "aborted",
    verdict: "failed",
    cause_code: "gave_up",
    diagnosis_version: expect.any(String),
  });
  expect(await objectStorage(run.episode())).toEqual(ERASED);
});

it("ends a run and serves its evidence while D1 is down, and hands over when it is back", async () => {
  const stranger = await newAgent();
  const mend = await breakTables("api_keys", "runs", "trace_chunks");
  ok(await run.act());
  const aborted = await run.abort({}, "k");
  await evictDurableObject(run.episode());
  const evidence = await run.evidence();
  expect(verifyEvidence(evidence)).toBe(true);
  expect((await run.abort({}, "k")).text).toEqual(aborted.text);
  expect((await run.act()).code).toBe("run_terminal");
  expect((await stranger.get(`${run.path}/evidence`)).status).toBe(503);
  expect(log()).toContain("hand_over_failed");
  expect(log()).not.toContain("private thoughts");

  await mend();
  await runDurableObjectAlarm(run.episode());
  expect(await objectStorage(run.episode())).toEqual(ERASED);
  expect(await run.evidence()).toEqual(evidence);
});

it("keeps retrying for longer than the runtime would, with a capped pause", async () => {
  await breakTables("trace_chunks");
  await run.abort();
  const pauses = [];
  for (let attempt = 0; attempt < 10; attempt++) {
    passMinutes(1);
    expect(await runDurableObjectAlarm(run.episode())).toBe(true);
    pauses.push(Math.round(((await objectStorage(run.episode())).alarm - Date.now()) / 60_000));
  }
  expect(pauses).toEqual([1, 2, 3, 4, 5, 5, 5, 5, 5, 5]);
  expect(ok(await agent.get(RUNS)).runs).toMatchObject([{ status: "aborted" }]);
});

it("replies although D1 hangs", async () => {
  const { batch } = D1();
  let replied = false;
  vi.spyOn(D1(), "batch").mockImplementationOnce(async function (statements) {
    while (!replied) await scheduler.wait(20);
    return batch.call(this, statements);
  });
  ok(await run.abort());
  expect((await row()).status).toBe("active");
  expect(verifyEvidence(await run.evidence())).toBe(true);
  replied = true;
  await run.episode().settle();
  expect((await row()).status).toBe("aborted");
});

it("writes nothing twice when D1 commits and its reply is lost", async () => {
  const { batch } = D1();
  vi.spyOn(D1(), "batch").mockImplementationOnce(async function (statements) {
    await batch.call(this, statements);
    throw new Error("D1_ERROR: Network connection lost.");
  });
  await run.abort();
  expect((await objectStorage(run.episode())).tables).toBe(2);
  await runDurableObjectAlarm(run.episode());
  expect(await objectStorage(run.episode())).toEqual(ERASED);
  expect(await count("trace_chunks")).toBe(1);
  expect(verifyEvidence(await run.evidence())).toBe(true);
});

it("does not bring a deleted run back with a late write", async () => {
  const failing = vi.spyOn(D1(), "batch").mockRejectedValue(new Error("D1_ERROR: Network connection lost."));
  await run.abort();
  const snapshot = await run.episode().snapshot(run.id);
  failing.mockRestore();
  ok(await agent.delete(run.path));
  await archive(connect(env.DB), missingApprentice, {
    ...snapshot,
    traceJson: new TextDecoder().decode(snapshot.traceUtf8),
  });
  expect(await objectStorage(run.episode())).toEqual(ERASED);
  expect(await count("runs")).toBe(0);
  expect(await count("trace_chunks")).toBe(0);
  expect(await count("run_retries")).toBe(0);
});

it("does not start a run again after its hand-over", async () => {
  await run.abort();
  expect(await run.episode().summary(run.id)).toBeNull();
  expect(await objectStorage(run.episode())).toEqual(ERASED);
});

it("starts a run whose start was cut off between D1 and the object", async () => {
  const cutOff = await agent.start();
  await runInDurableObject(cutOff.episode(), (_, { storage }) => storage.deleteAll());
  await evictDurableObject(cutOff.episode());
  expect(ok(await cutOff.act()).trace_sequence).toEqual([2, 3]);
});

it("seals and exports a run whose diagnosis fails", async () => {
  vi.spyOn(missingApprentice.diagnostics, "explain").mockImplementation(() => {
    throw new Error("a bug");
  });
  await run.abort();
  expect(await row()).toEqual({ status: "aborted", verdict: "failed", cause_code: null, diagnosis_version: null });
  expect(ok(await agent.get(`${run.path}/export`))).toMatchObject({
    integrity: { status: "verified" },
    review: { diagnosis: null },
  });
});
