import { listDurableObjectIds } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { findSealFault } from "../../core/protocol/seal.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import { dumpDatabase, newAgent, ok, RUNS } from "./lab.ts";

const SET = { scenario_id: "retail", origin: "import", user: { kind: "recorded" }, task_ids: ["0"] };
const LOOK = calls("get_order_details", { order_id: "#W2611340" });
const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
const WIN = [hears("Cancel it."), LOOK, CANCEL, says("Done."), BYE];

function finished(moves, fields = {}) {
  const actions = moves.map(({ saw, ...move }) => ({ request_json: JSON.stringify(move), recorded_output: saw }));
  return { task_id: "0", trial: 0, actions, ...fields };
}

async function importer(fields = {}) {
  const agent = await newAgent();
  const set = await agent.newSet({ ...SET, ...fields });
  const send = (...runs) => agent.post(`${set.path}/runs`, { runs });
  const read = async ({ run_id }, what) => ok(await agent.get(`${RUNS}/${run_id}/${what}`));
  return { agent, set, send, read };
}

it("seals the trace that playing the actions one by one gives, with no object", async () => {
  const { agent, set, send, read } = await importer();
  const objects = (await listDurableObjectIds(env.EPISODES)).length;
  const [imported] = ok(await send(finished(WIN))).runs;
  expect(await listDurableObjectIds(env.EPISODES)).toHaveLength(objects);
  const played = await agent.play(WIN, { scenario_id: "retail", ...set.slot(1) });

  const [fast, slow] = [await read(imported, "evidence"), await played.evidence()];
  const timeless = ({ trace }) =>
    JSON.stringify(trace).replace(/(?:run|receipt)_[0-9a-f]+|\d{4}-[\d-]+T[\d:.]+Z|"trial":\d/g, "");
  expect(timeless(fast)).toBe(timeless(slow));
  expect([findSealFault(fast), (await read(imported, "replay")).matches]).toEqual([null, true]);
  expect((await set.report()).effort.seconds.median).toBeNull();
});

it("stores a repeat once, scored or not, and refuses another run in a held trial", async () => {
  const { set, send } = await importer();
  const runs = [finished(WIN), finished([hears("Hi.")], { trial: 1, ending: { reason: "infrastructure" } })];
  const first = ok(await send(...runs));
  const stored = await dumpDatabase();
  expect(ok(await send(...runs))).toEqual(first);
  expect((await send(finished(WIN, { trial: 2 }), finished([hears("Hi."), BYE]))).code).toBe("trial_taken");
  expect(await dumpDatabase()).toBe(stored);
  ok(await send(finished(WIN, { trial: 1 })));
  expect(await set.report()).toMatchObject({ passed: 2, replaced: 1 });
});

it("takes no score from the caller, and blames nobody for a disagreement that it cannot explain", async () => {
  const { send, read } = await importer();
  const settings = { recorded_reward: "1" };
  const { runs } = ok(
    await send(
      finished([hears("Hi."), LOOK, BYE], { settings }),
      finished([hears("Hi."), BYE], { trial: 1, settings }),
    ),
  );
  expect(runs.map(({ outcome, findings }) => [outcome.passed, findings[0].details.pattern])).toEqual([
    [false, "unexplained"],
    [false, "no_tool_call"],
  ]);
  const { summary, findings } = await read(runs[0], "diagnosis");
  expect(summary).toMatch(/^The replay of this run cannot be trusted/);
  expect(findings.map(({ owner }) => owner)).toEqual(["infrastructure"]);
  expect((await read(runs[1], "diagnosis")).cause.code).not.toBe("replay_not_trusted");
});

it.each([
  ["layout", (output) => output.replace('"state"', '"province"'), false],
  ["values", (output) => output.replace('"pending"', '"delivered"'), true],
  ["status", () => "Error: order not found", true],
])("keeps a recorded output that differs in %s", async (kind, change, isDistrusted) => {
  const { send, read } = await importer();
  const [plain] = ok(await send(finished(WIN))).runs;
  const { output } = actionsOf((await read(plain, "evidence")).trace)[1].response.result;
  const moves = [hears("Hi."), { ...LOOK, saw: output }, { ...LOOK, saw: change(output) }, BYE];
  const [run] = ok(await send(finished(moves, { trial: 1 }))).runs;

  expect(run.differences).toMatchObject([{ action_sequence: 3, kind }]);
  const kept = actionsOf((await read(run, "evidence")).trace).map(({ request }) => request.recorded_output);
  expect(kept).toEqual([undefined, undefined, change(output), undefined]);
  expect((await read(run, "diagnosis")).cause.code === "replay_not_trusted").toBe(isDistrusted);
});

it("stores the cause that a later diagnosis finds", async () => {
  const { set, send, read } = await importer();
  const wrong = calls("cancel_pending_order", { ...CANCEL.arguments, reason: "no longer needed" });
  const [run] = ok(await send(finished([hears("Cancel it."), LOOK, wrong, BYE]))).runs;
  const { code, action_sequence } = (await read(run, "diagnosis")).cause;
  expect((await set.report()).tasks[0].trials[0]).toMatchObject({
    cause: code,
    cause_action_sequence: action_sequence,
  });
  expect(action_sequence).toBe(3);
});

it("gives each task its own number of trials", async () => {
  const { set, send } = await importer({ task_ids: ["0", "1"], trials: 2, task_trials: [2, 1] });
  expect((await send(finished(WIN, { task_id: "1", trial: 1 }))).body.error.details.field).toBe("runs.0.trial");
  ok(await send(finished(WIN), finished(WIN, { trial: 1 }), finished(WIN, { task_id: "1" })));
  expect(await set.report()).toMatchObject({ planned: 3, complete: true });
});

it("has larger limits, and refuses what is past them, a credential, a judge's move and a live set", async () => {
  const { send } = await importer();
  const long = (chars) => finished([hears("Hi."), says("a ".repeat(chars / 2)), BYE]);
  const verdict = { ...finished([]), actions: [{ request_json: "{}", actor: "judge" }] };
  const refused = [
    await send(long(2 ** 20 + 2)),
    await send(finished([hears(`sk-proj-${"a1".repeat(12)}`)])),
    await send(verdict),
    await send(finished(WIN), finished(WIN)),
    await (await importer({ origin: "live" })).send(finished(WIN)),
  ];
  expect(refused.map(({ code }) => code)).toEqual([
    "payload_too_large",
    "credential_rejected",
    ...Array(3).fill("invalid_request"),
  ]);
  expect(ok(await send(long(400_000))).runs[0].actions_played).toBe(3);
});
