import { env } from "cloudflare:workers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { REGISTRY } from "../../scenarios/registry.ts";
import { WIRES } from "../support/provider-wires.ts";
import { says } from "../support/service.ts";
import { newAgent, ok, SETS } from "./lab.ts";

// Loaded here, since the test runner can hang on an import that begins inside an object.
await import("../../models/model-turns.ts");

/** Changes the operator's settings, for the objects too. */
function operate(settings) {
  const before = Object.fromEntries(Object.keys(settings).map((name) => [name, env[name]]));
  Object.assign(env, settings);
  onTestFinished(() => Object.assign(env, before));
}

/** Stands in for the model server. Like a real one, it charges for the whole conversation at each call. */
function modelServer(reply = () => ({ text: "It still does not work." })) {
  const asked = [];
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (_url, init) => {
    const body = asked[asked.push(JSON.parse(init.body)) - 1];
    const turn = reply(body);
    if (turn.refusal) return Response.json({ error: { message: turn.refusal } }, { status: 400 });
    const usage = { prompt_tokens: 2000 + 1500 * body.messages.length, completion_tokens: 20 };
    return Response.json({ ...WIRES.chat.write({ calls: [], ...turn }, "tiny"), usage });
  });
  onTestFinished(() => spy.mockRestore());
  return asked;
}

const start = async (fields = {}) =>
  (await newAgent()).start({ scenario_id: "telecom", user: { kind: "llm", model: "tiny" }, ...fields });

async function talkToTheEnd(messageAt) {
  const run = await start({ max_actions: 60 });
  for (let turn = 0; ; turn++) {
    const { outcome } = ok(await run.act(says(messageAt(turn))));
    if (outcome.status !== "active") return { outcome };
  }
}
const looping = (turn) => `Please try again. This is attempt ${turn}.`;
const varied = (turn) => `Please try ${"this ".repeat(turn)}step.`;

describe("a conversation that costs over 300,000 tokens", () => {
  it("goes on to its action limit, and fails there", async () => {
    operate({ USER_TOKENS_PER_RUN: undefined, USER_TOKENS_PER_MONTH: 10_000_000 });
    modelServer();
    expect((await talkToTheEnd(varied)).outcome).toMatchObject({ reason: "action_limit", passed: false });
  });

  it("is unscored once the account has nothing left to reserve", async () => {
    operate({ USER_TOKENS_PER_RUN: undefined, USER_TOKENS_PER_MONTH: 700_000 });
    modelServer();
    const { outcome } = await talkToTheEnd(varied);
    expect(outcome).toMatchObject({
      reason: "budget_exhausted",
      passed: null,
      detail: expect.stringContaining("PER_MONTH"),
    });
  });

  it.each([
    ["loops", looping, { reason: "agent_looped", passed: false }],
    ["does not loop", varied, { reason: "budget_exhausted", passed: null }],
  ])("meets the operator's cap with an agent that %s", async (_name, messageAt, expected) => {
    operate({ USER_TOKENS_PER_RUN: 800_000, USER_TOKENS_PER_MONTH: 10_000_000 });
    modelServer();
    expect((await talkToTheEnd(messageAt)).outcome).toMatchObject(expected);
  });
});

describe("a simulated customer", () => {
  it("has room to think, and in the second edition alone is asked at temperature 0", async () => {
    const asked = modelServer();
    await start();
    await start({ scenario_id: "retail" });
    expect(asked.map(({ max_tokens, temperature }) => ({ max_tokens, temperature }))).toEqual([
      { max_tokens: 32_768, temperature: 0 },
      { max_tokens: 32_768, temperature: undefined },
    ]);
  });

  it("never delivers half a sentence, and names the setting that cut it off", async () => {
    operate({ USER_MAX_OUTPUT_TOKENS: "50" });
    modelServer(() => ({ text: "My number is 555-", cutOff: true }));
    const { run } = await (await start()).evidence();
    expect(run).toMatchObject({ action_count: 0, outcome: { reason: "user_output_limit", passed: null } });
    expect(run.outcome.detail).toMatch(/50 tokens.*USER_MAX_OUTPUT_TOKENS/);
  });

  it("plays on a server that refuses max_tokens and a temperature", async () => {
    operate({ USER_BASE_URL: "https://strict.test/v1" });
    const refused = (body) => ["max_tokens", "temperature"].find((name) => name in body);
    const asked = modelServer((body) =>
      refused(body) ? { refusal: `Unsupported parameter: ${refused(body)}` } : { text: "Hi." },
    );
    expect((await (await start()).evidence()).run.action_count).toBe(1);
    expect(asked.at(-1).max_completion_tokens).toBe(32_768);
  });
});

describe("a trial set's build", () => {
  const [first, latest] = REGISTRY.versionsOf("retail", "tau-bench").map(({ identity }) => identity.build);

  it.each([
    ["the latest", {}, latest],
    ["the first, for an import that names none", { origin: "import" }, first],
    ["the one that an import names", { origin: "import", scenario_build: latest }, latest],
  ])("is %s", async (_name, fields, build) => {
    expect((await (await newAgent()).newSet({ scenario_id: "retail", ...fields })).scenario.build).toBe(build);
  });

  it("is refused when the lab lacks it", async () => {
    const request = { label: "test", scenario_id: "retail", trials: 1, scenario_build: "0".repeat(64) };
    expect((await (await newAgent()).post(SETS, request)).body.error.details.field).toBe("scenario_build");
  });
});
