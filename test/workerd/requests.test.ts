import { describe, expect, it } from "vitest";
import { times } from "../support/play.ts";
import { caller, count, newAgent, ok, RUNS } from "./lab.ts";

const SECRET = `sk-${"aB3".repeat(12)}`;
const nested = (depth) => `${'{"a":'.repeat(depth)}0${"}".repeat(depth)}`;
const padded = (bytes) => `{"reasoning":"${"x".repeat(bytes - 16)}"}`;

describe("an action's body", () => {
  it("is recorded right up to each limit", async () => {
    const run = await (await newAgent()).start();
    const bodies = [
      padded(256 * 1024),
      nested(64),
      { arguments: "é".repeat(16 * 1024) },
      { text: "[{".repeat(100) },
      "{}",
    ];
    for (const body of bodies) expect(ok(await run.act(body)).response.failure.category).toBe("validation");
    expect((await run.evidence()).trace).toHaveLength(1 + 2 * bodies.length);
  });

  it("is refused past them, with nothing stored or echoed", async () => {
    const run = await (await newAgent()).start();
    const cases = [
      [padded(256 * 1024 + 1), 413, "payload_too_large"],
      [new Response(padded(1024 * 1024)).body, 413, "payload_too_large"],
      [{ arguments: `${"é".repeat(16 * 1024)}x` }, 413, "payload_too_large"],
      [{ arguments: { text: "x".repeat(32 * 1024) }, note: SECRET }, 413, "payload_too_large"],
      [{ action: "respond", content: "x".repeat(32 * 1024 + 1) }, 413, "payload_too_large"],
      [`{"arguments":"${"x".repeat(40_000)}","deep":${nested(65)}}`, 413, "payload_too_large"],
      [nested(65), 400, "invalid_request"],
      [`{"a":${"[".repeat(100_000)}${"]".repeat(100_000)},"a":0}`, 400, "invalid_request"],
      ["", 400, "invalid_request"],
      [`["${SECRET}"]`, 400, "invalid_request"],
      ["null", 400, "invalid_request"],
      [`{"action": "${SECRET}`, 400, "invalid_request"],
      [Uint8Array.of(0x7b, 0x22, 0xff, 0x22, 0x3a, 0x31, 0x7d), 400, "invalid_request"],
      [{ action: "observe", reasoning: `my key is ${SECRET}` }, 400, "credential_rejected"],
      [{ [SECRET]: 1 }, 400, "credential_rejected"],
      [`{"a": "${SECRET}", "a": "the later duplicate is harmless"}`, 400, "credential_rejected"],
      [{ action: "call_tool", arguments: JSON.stringify({ target: `\n${SECRET}` }) }, 400, "credential_rejected"],
    ];
    for (const [index, [body, status, code]] of cases.entries()) {
      const reply = await run.act(body);
      expect(reply.status, `case ${index}`).toEqual(status);
      expect(reply.code, `case ${index}`).toEqual(code);
      expect(reply.text, `case ${index}`).not.toContain(SECRET);
    }
    expect((await run.evidence()).trace).toHaveLength(1);
  });

  it("is kept exactly, less a byte order mark", async () => {
    const run = await (await newAgent()).start();
    const text = '{ "action": "observe",\r\n "usage": {"cost_microusd": 0.50} }';
    expect(ok(await run.act(`\ufeff${text}`)).response.ok).toBe(true);
    expect((await run.evidence()).trace[1].payload).toMatchObject({
      request_json: text,
      request: { usage: { cost_microusd: "0.50" } },
    });
  });
});

describe("a start", () => {
  it("is refused with the field at fault, and never the value", async () => {
    const agent = await newAgent();
    const cases = [
      [{ scenario_id: undefined }, "scenario_id"],
      [{ scenario_id: SECRET.slice(3) }, "scenario_id"],
      [{ score: 1 }, "score"],
      [{ [SECRET]: 1 }, undefined],
      [{ episode_kind: SECRET }, "episode_kind"],
      [{ participant_code: 7 }, "participant_code"],
      [{ agent_metadata: { prompt: "x" } }, "agent_metadata.prompt"],
      [{ agent_metadata: { model: "x".repeat(201) } }, "agent_metadata.model"],
      [{ agent_metadata: { model: {} } }, "agent_metadata.model"],
      [{ agent_metadata: { tools: times(33, "t") } }, "agent_metadata.tools"],
      [{ settings: { temperature: 0.5 } }, "settings"],
      [{ settings: ["a"] }, "settings"],
      [{ settings: JSON.parse('{"__proto__": {}}') }, "settings"],
      [{ settings: Object.fromEntries(times(33, "v").map((value, index) => [index, value])) }, "settings"],
    ];
    for (const [fields, field] of cases) {
      const { code, body, text } = await agent.post(RUNS, { scenario_id: "missing_apprentice", ...fields });
      expect(code).toBe("invalid_request");
      expect(body.error.details.field).toEqual(field);
      expect(text).not.toContain(SECRET.slice(3));
    }
    const leaked = await agent.post(RUNS, {
      scenario_id: "missing_apprentice",
      agent_metadata: { model: agent.secret },
    });
    expect(leaked.code).toBe("credential_rejected");
    expect(await count("runs")).toBe(0);
  });

  it("stores a number in the metadata as text, and leaves out a null", async () => {
    const agent = await newAgent();
    const agent_metadata = { model: null, model_version: 4.1, config_label: 0, tools: ["t", 2, null] };
    const set = await agent.newSet({ agent_metadata });
    const runs = [
      await agent.play([], { agent_metadata }),
      await agent.play([], { ...set.slot(0), agent_metadata: { provider: null, tools: null } }),
    ];
    for (const run of runs) {
      const evidence = await run.evidence();
      expect(evidence.run.agent_metadata).toEqual({ model_version: "4.1", config_label: "0", tools: ["t", "2"] });
      expect(evidence.integrity.status).toBe("verified");
    }
  });

  it("takes nulls, 200 emoji, NUL, a lone surrogate and __proto__, and still seals", async () => {
    const agent = await newAgent();
    await agent.start({ participant_code: null, episode_kind: null, agent_metadata: null, settings: null });
    const settings = JSON.parse('{"__proto__": "kept"}');
    const run = await agent.start({
      participant_code: "a\0b\ud800",
      agent_metadata: { model: "😀".repeat(200) },
      settings,
    });
    await run.abort({ detail: "\udc00" });
    const evidence = await run.evidence();
    expect(evidence).toMatchObject({
      run: { participant_code: "a\0b\ufffd", outcome: { detail: "\ufffd" } },
      integrity: { status: "verified" },
    });
    expect(Object.entries(evidence.run.settings)).toEqual([["__proto__", "kept"]]);
  });
});

it("checks refusals in the contract's order", async () => {
  const agent = await newAgent();
  const run = await agent.start();
  await run.act();
  await run.annotate({}, "used");
  await run.abort();
  const huge = padded(300_000);
  const codes = [
    await caller().post(`${RUNS}/nothing/annotations`, huge),
    await (await newAgent()).post(`${run.path}/annotations`, huge),
    await agent.post(`${run.path}/annotations`, `${huge}, not JSON`),
    await run.annotate({ note: SECRET, extra: 1 }, "used"),
    await run.annotate({ note: SECRET }, "used"),
    await run.annotate({ note: "another" }, "used"),
    await run.annotate({ note: "another" }),
  ].map(({ code }) => code);
  expect(codes).toEqual([
    "authentication_failed",
    "run_not_found",
    "payload_too_large",
    "invalid_request",
    "credential_rejected",
    "idempotency_conflict",
    "run_terminal",
  ]);
});

it.each(["1.5", "1.00000000000000000001", "1e400", '"1"'])(
  "refuses %s as an ordinal, and the run still seals",
  async (number) => {
    const agent = await newAgent();
    const run = await agent.start();
    await run.act();
    const reply = await agent.post(
      `${run.path}/annotations`,
      `{"label": "l", "note": "n", "action_sequence": ${number}}`,
    );
    await run.abort();
    expect(reply.code).toBe("invalid_request");
    expect((await run.evidence()).integrity.status).toBe("verified");
  },
);

it("keeps a label whole when it has a NUL in it", async () => {
  const agent = await newAgent();
  const label = "\0a\0b";
  const run = await agent.play([], { participant_code: label, agent_metadata: { config_label: label } });
  const { note } = ok(await agent.post(`${run.path}/notes`, { label, note: label }));
  const stored = [
    (await run.evidence()).run.participant_code,
    note.label,
    note.note,
    (await agent.newSet({ label })).label,
  ];
  expect(stored).toEqual([label, label, label, label]);
});
