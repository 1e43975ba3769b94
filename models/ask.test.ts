import { describe, expect, it } from "vitest";
import { call, listen, MODEL_KEY, provider } from "../test/support/provider.ts";
import { WIRES } from "../test/support/provider-wires.ts";
import { ask } from "./ask.ts";
import { compatibleModel } from "./compatible.ts";
import { hostedModel } from "./providers.ts";

const QUESTION = {
  instructions: "Rules.",
  messages: [{ role: "user", content: "Go." }],
  tools: [{ name: "move", description: "Walk.", parameters: { type: "object", properties: {} } }],
};
const signal = new AbortController().signal;
const once = (model, patience = {}) => ask(model, QUESTION, { retries: 0, signal, ...patience });

const hosted =
  (id, variable, urlVariable, path = "") =>
  (url, key = MODEL_KEY) =>
    hostedModel(id, { [variable]: key, [urlVariable]: url + path });
const own = (url, key = MODEL_KEY) => compatibleModel("my-model", url, { TAVERNBENCH_MODEL_API_KEY: key });
const openAi = (url, key = MODEL_KEY) =>
  hostedModel(
    "openai/gpt-5",
    { OPENAI_API_KEY: key },
    { fetch: (to, init) => fetch(url + new URL(to).pathname, init) },
  );

// The costs are 1,000 tokens in and 100 out at the list price. Anthropic's reply says that 800 came from its cache.
describe.each([
  ["OpenAI", WIRES.responses, openAi, 1250 + 1000],
  [
    "OpenAI behind a proxy",
    WIRES.chat,
    hosted("openai/gpt-4o", "OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"),
    2500 + 1000,
  ],
  [
    "Anthropic",
    WIRES.anthropic,
    hosted("Anthropic/claude-sonnet-4-5", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    600 + 240 + 1500,
  ],
  ["Google", WIRES.google, hosted("google/gemini-2.5-pro", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"), 1250 + 1000],
  ["Mistral", WIRES.mistral, hosted("mistral/mistral-medium-2505", "MISTRAL_API_KEY", "MISTRAL_BASE_URL"), 400 + 200],
  ["a compatible server", WIRES.chat, own, undefined],
])("%s", (_name, wire, connect, cost_microusd) => {
  it("gives tool calls in order, with tokens and cost", async () => {
    using server = await provider(wire, () => ({ calls: [call("move", { direction: "east" }), call("fly")] }));
    expect(await once(await connect(server.url))).toMatchObject({
      calls: [
        { name: "move", arguments: '{"direction":"east"}' },
        { name: "fly", arguments: "{}" },
      ],
      usage: { input_tokens: 1000, output_tokens: 100, cost_microusd },
    });
    expect(server.asked[0].tools).toEqual(["move"]);
  });

  it.each([
    ["rateLimit", 7000, 7250],
    ["overloaded", 1000, 1250],
  ])("waits after %s for as long as it should", async (error, least, most) => {
    using server = await provider(wire, () => wire.errors[error]);
    const onWait = (_error, waitMs) => {
      throw waitMs;
    };
    const waitMs = await once(await connect(server.url), { retries: 1, onWait }).catch((thrown) => thrown);
    expect(waitMs).toBeGreaterThanOrEqual(least);
    expect(waitMs).toBeLessThanOrEqual(most);
  });

  it.each([
    ["noCredit", "refused"],
    ["overflow", "context_overflow"],
  ])("does not try again after %s", async (error, fault) => {
    using server = await provider(wire, () => wire.errors[error]);
    await expect(once(await connect(server.url), { retries: 3 })).rejects.toMatchObject({ fault });
    expect(server.asked).toHaveLength(1);
  });

  it("is refused for a wrong key, and does not repeat it", async () => {
    using server = await provider(wire, () => ({}));
    const error = await once(await connect(server.url, "anotherunshapedkey")).catch((thrown) => thrown);
    expect(error.fault).toBe("refused");
    expect(error.message).not.toContain("unshaped");
  });
});

it("keeps a call's arguments as the model wrote them", async () => {
  const written = ['{"amount": 250.0}', '{"direction": '];
  using server = await provider(WIRES.chat, () => ({ calls: written.map((json) => call("move", json)) }));
  expect((await once(await own(server.url))).calls.map((made) => made.arguments)).toEqual(written);
});

it("takes the key out of a reply that repeats it", async () => {
  using server = await provider(WIRES.chat, () => ({
    text: MODEL_KEY,
    reasoning: MODEL_KEY,
    calls: [call("a", MODEL_KEY)],
  }));
  const { text, reasoning, calls } = await once(await own(server.url));
  expect({ text, reasoning }).toEqual({ text: "[credential removed]", reasoning: "[credential removed]" });
  expect(calls[0].arguments).toBe("[credential removed]");
});

it("doubles its wait, and goes on when the provider recovers", async () => {
  const waits = [];
  using server = await provider(WIRES.chat, () =>
    waits.length < 2 ? WIRES.chat.errors.overloaded : { text: "Back." },
  );
  const onWait = (_error, waitMs) => waits.push(Math.floor(waitMs / 1000));
  expect((await once(await own(server.url), { retries: 2, onWait })).text).toBe("Back.");
  expect(waits).toEqual([1, 2]);
});

it("gives up at once when told to wait for longer than a run stays open", async () => {
  const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
  using server = await provider(WIRES.chat, () => ({ status: 429, headers: { "retry-after": tomorrow }, body: {} }));
  await expect(once(await own(server.url), { retries: 3 })).rejects.toMatchObject({ fault: "busy" });
});

it.each([
  [
    "llama.cpp's overflow",
    400,
    { error: { message: "request (8301 tokens) exceeds the available context size (8192 tokens), try increasing it" } },
    "context_overflow",
  ],
  ["llama.cpp's full shared cache", 500, { error: { message: "Context size has been exceeded." } }, "busy"],
  [
    "vLLM's overflow",
    400,
    { object: "error", message: "This model's maximum context length is 4096 tokens." },
    "context_overflow",
  ],
  [
    "a rate limit that speaks of length",
    429,
    { error: { message: "Please reduce the length of the messages." } },
    "busy",
  ],
  ["a server without tools", 400, { error: { message: "my-model does not support tools" } }, "rejected"],
  ["an overflow inside a 200", 200, { error: { message: "The maximum context length is 8192." } }, "context_overflow"],
  ["a failure inside a 200", 200, { choices: [{ message: { content: "" }, finish_reason: "error" }] }, "busy"],
  ["a proxy's page", 502, `<html>Authorization: ${MODEL_KEY}</html>`, "busy"],
  ["a page in place of a reply", 200, "<html>Sign in</html>", "busy"],
  ["a redirect", 307, "", "refused"],
])("takes %s for what it is", async (_name, status, body, fault) => {
  using server = await listen(() => ({ status, body, headers: { Location: "/elsewhere" } }));
  const error = await once(await own(server.url)).catch((thrown) => thrown);
  expect(error.fault).toEqual(fault);
  expect(error.message).not.toMatch(/<html|unshaped/);
});

it.each([
  [
    "llama.cpp",
    WIRES.chat,
    own,
    { status: 500, body: { error: { message: "Failed to parse tool call arguments as JSON" } } },
  ],
  ["Ollama", WIRES.chat, own, { status: 500, body: { error: "error parsing tool call: raw='{'" } }],
  [
    "Google",
    WIRES.google,
    hosted("google/gemini-2.5-pro", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
    { malformed: true },
  ],
])("takes a call that %s could not parse for the model's reply", async (_name, wire, connect, turn) => {
  using server = await provider(wire, () => turn);
  expect((await once(await connect(server.url))).unparsed).toMatch(/pars|MALFORMED/);
});

it("tells a silent server from an absent one", async () => {
  const server = await listen(() => new Promise(() => {}));
  const model = await own(server.url);
  await expect(once(model, { timeoutMs: 50 })).rejects.toMatchObject({ fault: "slow" });
  server[Symbol.dispose]();
  await expect(once(model)).rejects.toMatchObject({ fault: "unreachable" });
});

it.each([
  ["openai/gpt-oss-20b", ["openai/gpt-oss-20b"], "openai/gpt-oss-20b", false],
  ["openai/gpt-4o", ["gpt-4o"], "gpt-4o", true],
  ["ollama/llama3", ["llama3:latest"], "llama3", false],
  ["meta-llama/Llama-3.1-8B", [], "meta-llama/Llama-3.1-8B", false],
  ["gpt-4o", [], "gpt-4o", false],
])(
  "asks a server of one's own for %s by the name that it knows, with no provider's key",
  async (id, models, name, priced) => {
    using server = await provider(WIRES.chat, () => ({ text: "Hello." }), { key: null, models });
    const { usage } = await once(await compatibleModel(id, `${server.url}/v1/`, { OPENAI_API_KEY: MODEL_KEY }));
    expect(server.asked[0].body.model).toEqual(name);
    expect(usage.cost_microusd !== undefined).toEqual(priced);
  },
);
