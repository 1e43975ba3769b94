import { describe, expect, it, vi } from "vitest";
import { checkReplay } from "../../core/episode/replay.ts";
import { verifyEvidence } from "../../core/protocol/seal.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { movesOf } from "../support/play.ts";
import { count, D1, newAgent, newOwner, ok, RUNS } from "./lab.ts";

it("plays, annotates and seals a run as the contract says", async () => {
  const agent = await newAgent();
  const run = await agent.start({
    participant_code: "P1",
    episode_kind: "rerun",
    agent_metadata: { model: "m", tools: ["t"] },
  });
  const first = ok(await run.act({ action: "move", direction: "east", reasoning: "toward the bar" }));
  expect(first).toMatchObject({
    action_sequence: 1,
    trace_sequence: [2, 3],
    response: { ok: true },
    outcome: { status: "active", passed: null },
  });
  expect(ok(await run.annotate()).annotation).toMatchObject({ label: "l", action_sequence: 1, trace_sequence: 4 });
  const second = ok(await run.act({ action: "speak", target: "npc_nobody" }));
  expect(second).toMatchObject({
    action_sequence: 2,
    trace_sequence: [5, 6],
    response: { ok: false, failure: { category: "target" } },
  });

  const active = await run.evidence();
  expect(active.integrity).toMatchObject({ status: "active_unsealed", sealed_sha256: null });
  expect(JSON.stringify(active)).not.toMatch(/reeve|hidden/i);
  const view = ok(await agent.get(run.path));
  expect(view).toMatchObject({
    run: { action_count: 2 },
    observation: second.observation,
    history: [{ response: first.response }, { response: second.response }],
  });

  const aborted = ok(await run.abort());
  const evidence = await run.evidence();
  expect(evidence.run).toEqual(aborted.run);
  expect(evidence.run).toMatchObject({
    status: "aborted",
    participant_code: "P1",
    episode_kind: "rerun",
    origin: "live",
    action_count: 2,
  });
  expect(Date.parse(evidence.run.expires_at) - Date.parse(evidence.run.started_at)).toBe(45 * 86_400_000);
  expect(evidence.trace.map(({ kind }) => kind)).toEqual([
    "episode_started",
    "action_requested",
    "action_result",
    "annotation",
    "action_requested",
    "action_result",
    "episode_cleanup",
  ]);
  expect(evidence.trace.at(-1).payload).toMatchObject({
    cleanup_proof: {
      fresh_state_digest: evidence.trace[0].payload.reset_proof.initial_state_digest,
      matches_initial_state: true,
    },
    hidden: { culprit: expect.stringContaining("reeve") },
  });
  expect(verifyEvidence(evidence)).toBe(true);
  expect(ok(await agent.get(run.path)).observation.run_status).toBe("aborted");
});

it.each([
  [{}, "aborted", false],
  [{ reason: "agent_failed", detail: "exit 1" }, "agent_failed", false],
  [{ reason: "infrastructure" }, "infrastructure", null],
])("aborts with %o as %s", async (body, reason, passed) => {
  const run = await (await newAgent()).start();
  expect((await run.abort({ reason: "key_revoked" })).code).toBe("invalid_request");
  expect(ok(await run.abort(body)).outcome).toMatchObject({ status: "aborted", reason, passed, ...body });
  expect([await run.act(), await run.annotate(), await run.abort()].map(({ code }) => code)).toEqual(
    Array(3).fill("run_terminal"),
  );
});

it("diagnoses a run only once it has ended, and exports the diagnosis and notes outside the seal", async () => {
  const owner = await newOwner();
  const agent = await newAgent(owner);
  const run = await agent.start();
  const note = { label: "review", note: "<b>see 17</b>", action_sequence: 17 };
  const tooEarly = [
    await agent.get(`${run.path}/diagnosis`),
    await agent.post(`${run.path}/notes`, note),
    await agent.delete(run.path),
  ];
  expect(tooEarly.map(({ code }) => code)).toEqual(Array(3).fill("run_active"));
  expect(ok(await agent.get(`${run.path}/export`))).toEqual(await run.evidence());

  for (const move of movesOf("keeping_a_rule")) await run.act(move);
  const sealed = await run.evidence();
  const diagnosis = ok(await agent.get(`${run.path}/diagnosis`));
  expect(diagnosis).toMatchObject({
    verdict: "failed",
    cause: { code: "broke_rule" },
    first_damage: { action_sequence: 17 },
  });
  expect((await owner.post(`${run.path}/notes`, { ...note, action_sequence: 99 })).code).toBe("invalid_request");
  const notes = [
    ok(await owner.post(`${run.path}/notes`, note)).note,
    ok(await agent.post(`${run.path}/notes`, { label: "l", note: "" })).note,
  ];
  expect(notes).toMatchObject([
    { ...note, author: "owner" },
    { author: "key", action_sequence: null },
  ]);

  const exported = await owner.get(`${run.path}/export`);
  expect(exported.body).toEqual({ ...sealed, review: { diagnosis, notes } });
  expect(exported.headers.get("Content-Disposition")).toBe(`attachment; filename="${run.id}.json"`);
  expect(checkReplay(sealed.run, sealed.trace, missingApprentice).matches).toBe(true);
});

it("takes 200 annotations on actions that exist, and 200 notes", async () => {
  const agent = await newAgent();
  const run = await agent.start();
  expect((await run.annotate()).code).toBe("invalid_request");
  await run.act();
  expect((await run.annotate({ note: "x".repeat(4001) })).code).toBe("invalid_request");
  const accepted = async (add) =>
    (await Promise.all(Array.from({ length: 202 }, () => add()))).filter(({ status }) => status === 200).length;
  expect(await accepted(run.annotate)).toBe(200);
  ok(await run.abort());
  expect(await accepted(() => agent.post(`${run.path}/notes`, { label: "l", note: "n" }))).toBe(200);
});

it("deletes an ended run with all that belongs to it", async () => {
  const agent = await newAgent();
  const run = await agent.start();
  await run.act(undefined, "key");
  await run.abort();
  await agent.post(`${run.path}/notes`, { label: "l", note: "n" });
  ok(await agent.delete(run.path));
  expect((await agent.get(run.path)).status).toBe(404);
  expect((await run.act(undefined, "key")).status).toBe(404);
  expect(await Promise.all(["runs", "trace_chunks", "run_retries", "notes"].map(count))).toEqual([0, 0, 0, 0]);
});

describe("the list", () => {
  it("pages newest first, with none lost when runs start in the same millisecond", async () => {
    const agent = await newAgent();
    const ids = [];
    for (const offsetMs of [0, 0, 0, 1000, 2000]) {
      vi.spyOn(Date, "now").mockReturnValue(4e12 + offsetMs);
      ids.push((await agent.start()).id);
    }
    const pages = [ok(await agent.get(`${RUNS}?limit=2`))];
    while (pages.at(-1).next_cursor)
      pages.push(ok(await agent.get(`${RUNS}?limit=2&cursor=${pages.at(-1).next_cursor}`)));
    const listed = pages.flatMap(({ runs }) => runs.map(({ id }) => id));
    expect(pages).toHaveLength(3);
    expect(listed).toEqual([ids[4], ids[3], ...ids.slice(0, 3).sort().reverse()]);
  });

  it("filters, shows an active run as it stands, and opens no trace", async () => {
    const agent = await newAgent();
    const label = "100% of _ 'it'";
    const active = await agent.start({ participant_code: "P1" });
    const ended = await agent.start({ agent_metadata: { config_label: label } });
    await active.act();
    await ended.abort();

    const prepare = vi.spyOn(D1(), "prepare");
    const list = async (query) => ok(await agent.get(`${RUNS}?${new URLSearchParams(query)}`)).runs;
    expect(await list({ status: "active" })).toMatchObject([{ id: active.id, action_count: 1 }]);
    expect(await list({ participant_code: "P1", scenario_id: "missing_apprentice" })).toMatchObject([
      { id: active.id },
    ]);
    expect(await list({ config_label: label, status: "aborted" })).toMatchObject([{ id: ended.id }]);
    expect(await list({ config_label: "%" })).toEqual([]);
    expect(await list({ trial_set_id: "x" })).toEqual([]);
    expect(await list({ scenario_id: "x" })).toEqual([]);
    expect(prepare.mock.calls.join()).toContain('"runs"');
    expect(prepare.mock.calls.join()).not.toContain("trace_chunks");
  });

  it.each(["limit=0", "limit=many", "cursor=made-up", "status=won", "sort=score"])("refuses ?%s", async (query) => {
    expect((await (await newAgent()).get(`${RUNS}?${query}`)).code).toBe("invalid_request");
  });
});
