import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, expect, it, vi } from "vitest";
import { verifyEvidence } from "../../core/protocol/seal.ts";
import {
  breakTables,
  captureLog,
  count,
  dumpDatabase,
  ERASED,
  newAgent,
  newOwner,
  OBSERVE,
  objectStorage,
  ok,
  passMinutes,
  RUNS,
  sweepNow,
} from "./lab.ts";

const DAYS = 24 * 60;

let owner;
let agent;
beforeEach(async () => {
  captureLog();
  owner = await newOwner("operator");
  agent = await newAgent(owner);
});

const status = async () => ok(await agent.get("/api/v1/status"));
const loseAlarm = (run) => runInDurableObject(run.episode(), (_episode, { storage }) => storage.deleteAlarm());
const unreachableOnce = (method) => {
  const broken = { [method]: () => Promise.reject(Object.assign(new Error("reset"), { retryable: true })) };
  vi.spyOn(env.EPISODES, "getByName").mockReturnValueOnce(broken);
};

it("removes a run at 45 days with its notes, opinions and forks, and nothing younger", async () => {
  const old = await agent.play([OBSERVE]);
  ok(await agent.post(`${old.path}/notes`, { label: "l", note: "n" }));
  ok(
    await agent.post(`${old.path}/opinions`, {
      model: "m",
      code: "c",
      owner: "agent",
      action_sequence: 1,
      message: "m",
    }),
  );
  ok(await agent.post("/api/v1/datasets/parts", { text: "abandoned" }));
  ok(await owner.post("/api/v1/invitations", { label: "unused" }));
  passMinutes(45 * DAYS - 1);
  const [young, fork] = [await agent.play([]), await agent.start({ fork_of: { run_id: old.id, action_sequence: 1 } })];
  await sweepNow("retention");
  expect(await count("runs")).toBe(3);

  passMinutes(1);
  expect((await fork.act()).code).toBe("run_not_found");
  expect((await agent.get(`${old.path}/diagnosis`)).code).toBe("run_not_found");
  await sweepNow("retention");
  const stored = await dumpDatabase();
  expect([old, fork, young].map(({ id }) => stored.includes(id))).toEqual([false, false, true]);
  expect(await Promise.all(["sessions", "access_links", "dataset_parts"].map(count))).toEqual([0, 0, 0]);
  expect(await objectStorage(fork.episode())).toEqual(ERASED);
  expect((await status()).account.stored_bytes.used).toBe(
    await env.DB.prepare("SELECT length(bytes) AS n FROM trace_chunks").first("n"),
  );
});

it("shows a trial set whole until its last minute, and then not at all", async () => {
  const set = await agent.newSet();
  await agent.play([], set.slot(0));
  passMinutes(45 * DAYS - 1);
  const late = await agent.play([], set.slot(1));
  await sweepNow("retention");
  expect((await set.report()).scored).toBe(2);
  passMinutes(1);
  expect((await agent.get(set.path)).status).toBe(404);
  expect((await agent.get(late.path)).status).toBe(404);
  await sweepNow("retention");
  expect(await count("runs")).toBe(0);
  expect(await count("trial_sets")).toBe(0);
});

it("keeps the study's counts when its runs expire", async () => {
  ok(await owner.post("/api/v1/study/participants", { code: "P1" }));
  await agent.play([], { participant_code: "P1" });
  passMinutes(45 * DAYS);
  await sweepNow("retention");
  await sweepNow("retention");
  expect(await count("runs")).toBe(0);
  expect(await count("deleted_study_runs")).toBe(1);
});

it("seals a run whose alarm was lost, and leaves one that is being played", async () => {
  const [abandoned, playing] = [await agent.start(), await agent.start()];
  await loseAlarm(abandoned);
  passMinutes(20);
  await playing.act();
  passMinutes(10);
  await sweepNow("repair");
  expect(await env.DB.prepare("SELECT outcome ->> 'reason' FROM runs ORDER BY rowid").raw()).toEqual([
    ["episode_interrupted"],
    [null],
  ]);
  expect(verifyEvidence(await abandoned.evidence())).toBe(true);
  expect(await objectStorage(abandoned.episode())).toEqual(ERASED);
});

it("reports a hand-over that is waiting, and finishes it with no alarm", async () => {
  const mend = await breakTables("trace_chunks");
  const run = await agent.play([OBSERVE]);
  await loseAlarm(run);
  passMinutes(1);
  await sweepNow("repair");
  expect(await status()).toMatchObject({
    lab: { hand_overs_waiting: 1 },
    problems: [expect.stringContaining("1 ended run could not be stored")],
  });
  await mend();
  await sweepNow("repair");
  expect(await status()).toMatchObject({ lab: { hand_overs_waiting: 0, active_runs: 0 }, problems: [] });
  expect(await objectStorage(run.episode())).toMatchObject(ERASED);
});

it("finishes a revocation and a deletion that could not reach their objects", async () => {
  const other = await newAgent(owner);
  const set = await agent.newSet();
  await agent.play([], set.slot(0));
  const [doomed, revoked] = [await agent.start(set.slot(1)), await other.start()];
  unreachableOnce("discard");
  expect((await agent.delete(set.path)).status).toBe(503);
  expect((await agent.get(set.path)).status).toBe(404);
  unreachableOnce("revokeKey");
  expect((await owner.delete(other.keyPath)).status).toBe(503);

  await sweepNow("repair");
  expect((await doomed.act()).status).toBe(404);
  expect((await revoked.act()).status).toBe(401);
  ok(await agent.delete(set.path));
  expect(await count("runs")).toBe(1);
  expect(await count("trial_sets")).toBe(0);
  expect(await objectStorage(doomed.episode())).toEqual(ERASED);
});

it("erases an expired run's object by its alarm, even while D1 is down", async () => {
  await breakTables("trace_chunks");
  const run = await agent.play([]);
  passMinutes(45 * DAYS);
  await runDurableObjectAlarm(run.episode());
  expect(await objectStorage(run.episode())).toEqual(ERASED);
});

it("brings the causes that an older engine wrote up to date, and passes over a damaged trace", async () => {
  const [damaged] = [await agent.play([]), await agent.play([])];
  await env.DB.batch([
    env.DB.prepare("UPDATE runs SET cause_code = 'old', diagnosis_version = '0'"),
    env.DB.prepare("UPDATE trace_chunks SET bytes = x'00' WHERE run_id = ?").bind(damaged.id),
  ]);
  await sweepNow("repair");
  expect(
    Object.values(ok(await agent.get(RUNS)).causes)
      .map(({ code }) => code)
      .sort(),
  ).toEqual(["gave_up", "old"]);
  await sweepNow("repair");
  expect((await status()).lab.sweeps[0].counts.diagnoses_refreshed).toBe(0);
});

it("tells the operator, and nobody else, of a sweep that is late or has failed", async () => {
  passMinutes(21);
  expect((await status()).problems).toEqual([expect.stringContaining("repair sweep has not run")]);
  await breakTables("refresh_cursors");
  await sweepNow("repair");
  expect((await status()).problems).toEqual([expect.stringContaining("last repair sweep failed")]);
  expect(ok(await (await newAgent()).get("/api/v1/status"))).toMatchObject({ lab: null, problems: [] });
});
