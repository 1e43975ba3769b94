import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { diagnosisColumns } from "../../store/run-summary.ts";
import { BYE, hears, says } from "../support/service.ts";
import { count, newAgent, newOwner, ok, RUNS, sweepNow } from "./lab.ts";

const quote = (text, action_sequence = 1) => ({ source: "action", action_sequence, quote: text });
const STRAYED = {
  code: "user_strayed",
  owner: "user",
  action_sequence: 1,
  message: "The customer asked for the wrong thing.",
  confidence: 0.999,
  evidence: [quote("a teapot")],
};

/** A set whose one trial has failed. */
async function failure() {
  const owner = await newOwner();
  const agent = await newAgent(owner);
  const conditions = { scenario_id: "retail", user: { kind: "recorded" } };
  const set = await agent.newSet({ ...conditions, task_ids: ["0"], trials: 1 });
  const moves = [{ ...hears("I want a teapot."), source_index: 4 }, says("We sell none."), BYE];
  const run = await agent.play(moves, { ...conditions, ...set.slot(0) });
  return {
    owner,
    agent,
    set,
    run,
    diagnosis: async () => ok(await agent.get(`${run.path}/diagnosis`)),
    read: async (...candidates) => ok(await agent.post(`${run.path}/readings`, { model: "m", candidates })),
    label: (body, who = agent) => who.post(`${run.path}/label`, body),
    listed: async (code) => ok(await agent.get(`${RUNS}?cause=${code}`)).causes[run.id],
  };
}

it("makes a checked reading the cause, in the diagnosis, the report and the filter", async () => {
  const { read, set, listed, diagnosis } = await failure();
  const { cause: byRules } = await diagnosis();
  expect(await read({ ...STRAYED, evidence: [quote("a teapot"), quote("a kettle")] })).toMatchObject({
    decided_by: "model",
    cause: { basis: "model", source_index: 4, evidence: [quote("a teapot")], details: { model: "m" } },
    readings: [{ dropped: [{ reason: "quote_not_found", quote: quote("a kettle") }] }],
  });
  expect(await set.report()).toMatchObject({
    causes: [{ code: "user_strayed" }],
    owners: { user: 1, agent: 0, unclear: 0 },
    disagreements: [{ model: "m", rules: { code: byRules.code }, reading: { owner: "user" }, decided_by: "model" }],
  });
  expect(await listed("user_strayed")).toMatchObject({ owner: "user", decided_by: "model" });

  expect(await read()).toMatchObject({ decided_by: "rules", cause: byRules });
  expect(await listed("user_strayed")).toBeUndefined();
});

it.each([
  { reason: "no_such_action", change: { action_sequence: 9 } },
  { reason: "another_players_action", change: { action_sequence: 2 } },
  { reason: "no_quote_holds", change: { evidence: [quote("a teapot", 2), quote("a")] } },
])("drops a candidate for $reason", async ({ reason, change }) => {
  const { decided_by, findings, readings } = await (await failure()).read({ ...STRAYED, ...change });
  expect(decided_by).toBe("rules");
  expect(findings.filter(({ basis }) => basis === "model")).toEqual([]);
  expect(readings[0].dropped.at(-1).reason).toBe(reason);
});

it("lets a person overrule a model and take that back, outside the seal", async () => {
  const { owner, agent, run, set, read, label, listed } = await failure();
  const evidence = await run.evidence();
  const note = "The task is wrong.";
  ok(await label({ action_sequence: 2, owner: "task", code: "task_wrong", note }, owner));
  await read(STRAYED);

  const { review, ...after } = ok(await agent.get(`${run.path}/export`));
  expect(after).toEqual(evidence);
  expect(review.diagnosis).toMatchObject({
    decided_by: "person",
    summary: note,
    cause: { code: "task_wrong", owner: "task", action_sequence: 2, confidence: 1 },
    label: { author: "owner", confirms: false },
  });
  expect(await set.report()).toMatchObject({ owners: { task: 1, user: 0 }, decided_by: { person: 1, model: 0 } });
  expect(await listed("task_wrong")).toMatchObject({ decided_by: "person" });

  expect(ok(await agent.delete(`${run.path}/label`)).decided_by).toBe("model");
  expect(await set.report()).toMatchObject({ owners: { task: 0, user: 1 } });
  expect(await listed("task_wrong")).toBeUndefined();
});

it("keeps a confirmed cause when the reading that it came from is replaced", async () => {
  const { read, label } = await failure();
  await read(STRAYED);
  ok(await label({ confirm: true }));
  expect(await read()).toMatchObject({
    decided_by: "person",
    cause: { ...STRAYED, confidence: 1 },
    label: { confirms: true },
  });
});

it("no longer words the rules' guess as one once a person confirms it", async () => {
  const { diagnosis, label, set } = await failure();
  expect((await diagnosis()).summary).toContain("guess");
  expect((await set.report()).owners.unclear).toBe(1);
  expect(ok(await label({ confirm: true })).summary).toMatch(/^The /);
  expect((await set.report()).owners.unclear).toBe(0);
});

it("takes the code and the evidence of the candidate that a correction agrees with", async () => {
  const { read, label } = await failure();
  await read({ ...STRAYED, confidence: 0.01 });
  expect(ok(await label({ action_sequence: 1, owner: "user" })).cause).toMatchObject({ ...STRAYED, confidence: 1 });
  expect(ok(await label({ action_sequence: 1, owner: "task" })).cause).toMatchObject({ code: "other", evidence: [] });
});

it("refuses a label that makes no sense, and stores nothing", async () => {
  const { agent, label } = await failure();
  const bodies = [
    {},
    { action_sequence: 4, owner: "agent" },
    { confirm: true, owner: "user" },
    { owner: "task", code: "A b" },
  ];
  for (const body of bodies) expect((await label(body)).code, JSON.stringify(body)).toBe("invalid_request");
  const other = await agent.start();
  expect((await agent.post(`${other.path}/label`, { owner: "task" })).code).toBe("run_active");
  await other.abort({ reason: "infrastructure" });
  expect((await agent.post(`${other.path}/label`, { owner: "task" })).code).toBe("invalid_request");
  expect(await count("labels")).toBe(0);
});

it("leaves the row as the diagnosis has it when reviews arrive together", async () => {
  const { agent, run, set, read, label, diagnosis } = await failure();
  await Promise.all([label({ owner: "task" }), read(STRAYED), agent.delete(`${run.path}/label`), read(STRAYED)]);
  const { cause, decided_by } = await diagnosis();
  expect((await set.report()).tasks[0].trials[0]).toMatchObject({ cause: cause.code, decided_by });
});

it("keeps labels and readings through a newer engine's sweep, and deletes them with the set", async () => {
  const { agent, set, read, label } = await failure();
  await read(STRAYED);
  ok(await label({ owner: "task" }));
  const report = await set.report();
  await env.DB.exec(
    "UPDATE runs SET diagnosis_version = '0', cause_code = 'old', cause_confidence = NULL, readings_summary = NULL",
  );
  expect((await set.report()).owners).toMatchObject({ task: 0, unclear: 1 });
  await sweepNow("repair");
  expect(await set.report()).toEqual(report);

  ok(await agent.delete(set.path));
  expect({ labels: await count("labels"), readings: await count("readings") }).toEqual({ labels: 0, readings: 0 });
});

it("counts no breach of the policy that the task expects", () => {
  const findings = [
    { code: "own", details: { policy: true } },
    { code: "expected", details: { policy: true, expected_by_task: true } },
  ];
  expect(diagnosisColumns({ summary: "", cause: null, findings }).policyCodes).toEqual(["own"]);
});
