import { expect, it } from "vitest";
import { call, listen, MODEL_KEY, provider } from "../test/support/provider.ts";
import { WIRES } from "../test/support/provider-wires.ts";
import { ask } from "./ask.ts";
import { compatibleModel } from "./compatible.ts";
import { hostedModel } from "./providers.ts";
import { repeatableTemperature } from "./sampling.ts";

const TOOLS = [{ name: "move", description: "Walk.", parameters: { type: "object", properties: {} } }];
const GO = { role: "user", content: "Go." };
const once = (model, more = {}) =>
  ask(model, { messages: [GO], tools: TOOLS, ...more }, { retries: 0, signal: new AbortController().signal });
const refusal = (message, status = 400) => ({ status, body: { error: { message } } });
const completion = (message) => ({
  body: { choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason: "stop" }] },
});
const MOVE = { tool_calls: [{ id: "c1", type: "function", function: { name: "move", arguments: "{}" } }] };

/** A server of one's own that answers as `reply` says, with the bodies that it was sent. */
async function ownServer(reply, options?) {
  const bodies = [];
  const server = await listen((_request, text) => reply(bodies[bodies.push(JSON.parse(text)) - 1]));
  return { ...server, bodies, model: await compatibleModel("mine", server.url, {}, options) };
}

/** Asks, and then asks again with the reply and a tool's result in the history. */
async function twice(model) {
  const { parts, calls } = await once(model);
  const result = {
    type: "tool-result",
    toolCallId: calls[0].id,
    toolName: "move",
    output: { type: "text", value: "ok" },
  };
  return once(model, { messages: [GO, { role: "assistant", content: parts }, { role: "tool", content: [result] }] });
}

it("renames the cap for a server that wants that, and is refused only once", async () => {
  using server = await ownServer((body) =>
    "max_tokens" in body
      ? refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
      : completion({ content: "Hi." }),
  );
  for (const _ of [1, 2]) expect((await once(server.model, { maxOutputTokens: 99 })).text).toBe("Hi.");
  expect(server.bodies.map((body) => body.max_completion_tokens)).toEqual([undefined, 99, 99]);
});

it("goes without a temperature that is refused, and says that none was sent", async () => {
  using server = await ownServer((body) =>
    "temperature" in body ? refusal("'temperature' does not support 0.") : completion({ content: "Hi." }),
  );
  expect((await once(server.model, { temperature: 0 })).sent.temperature).toBeUndefined();
});

it("drops a cap that is more than the model can write", async () => {
  using server = await ownServer((body) =>
    body.max_tokens ? refusal("`max_tokens` must be less than or equal to `8192`") : completion({ content: "Hi." }),
  );
  expect((await once(server.model, { maxOutputTokens: 32_768 })).sent.maxOutputTokens).toBeUndefined();
  expect(server.bodies.at(-1)).not.toHaveProperty("max_completion_tokens");
});

it("does not call it an overflow when only the cap has no room", async () => {
  const overflow = (asked) =>
    refusal(`This model's maximum context length is 8192 tokens. However, you requested ${asked} tokens.`);
  let promptTokens = 500;
  using server = await ownServer(({ max_tokens = 0 }) =>
    promptTokens + max_tokens > 8192 ? overflow(promptTokens + max_tokens) : completion({ content: "Hi." }),
  );
  expect((await once(server.model, { maxOutputTokens: 32_768 })).text).toBe("Hi.");
  promptTokens = 9000;
  await expect(once(server.model, { maxOutputTokens: 32_768 })).rejects.toMatchObject({ fault: "context_overflow" });
});

it.each([
  ["llama.cpp", { reasoning_content: "Hm." }],
  ["vLLM", { reasoning: "Hm." }],
  [
    "OpenRouter",
    { reasoning: "Hm.", reasoning_details: [{ type: "reasoning.text", text: "Hm.", signature: "signed" }] },
  ],
  [
    "OpenRouter, when the reasoning is encrypted",
    { reasoning_details: [{ type: "reasoning.encrypted", data: "sealed" }] },
  ],
])("gives reasoning back to %s as it came", async (_name, fields) => {
  using server = await ownServer(() => completion({ ...MOVE, ...fields }));
  await twice(server.model);
  const { role, content, tool_calls, ...rest } = server.bodies[1].messages[1];
  expect(rest).toEqual(fields);
});

it("keeps reasoning from a server that refuses to take it back", async () => {
  using server = await ownServer(({ messages }) =>
    messages.some((message) => "reasoning_content" in message)
      ? refusal("messages.1: property 'reasoning_content' is unsupported", 422)
      : completion({ ...MOVE, reasoning_content: "Hm." }),
  );
  expect((await twice(server.model)).reasoning).toBe("Hm.");
});

it.each([
  ['{"amount": 10.0, "ids": [1]}', '{"amount":10.0,"ids":[1]}'],
  ["null", "{}"],
])("reads the arguments %s, which are not text", async (given, text) => {
  const body = `{"choices": [{"message": {"tool_calls": [{"id": "c1", "function": {"name": "move", "arguments": ${given}}}]}}], "created": 1}`;
  using server = await ownServer(() => ({ body }));
  expect((await once(server.model)).calls).toMatchObject([{ name: "move", arguments: text }]);
});

it.each([
  [{ choices: [] }, "busy", /200/],
  [{ id: "1" }, "busy", /200/],
  [{ error: { code: 402, message: "Insufficient funds" } }, "refused", /Insufficient funds/],
  [
    {
      error: {
        code: 400,
        message: "Provider returned error",
        metadata: { provider_name: "Acme", raw: '{"error": {"message": "No such tool type."}}' },
      },
    },
    "rejected",
    /Acme said: No such tool type/,
  ],
])("takes a 200 of %j as %s", async (body, fault, message) => {
  using server = await ownServer(() => ({ body }));
  await expect(once(server.model)).rejects.toMatchObject({ fault, message: expect.stringMatching(message) });
});

it("takes a thought out of the text, and stops reading an endless reply", async () => {
  let content = "<think>It is 4.</think>Sorry.";
  using server = await ownServer(() => completion({ content }));
  expect(await once(server.model)).toMatchObject({ text: "Sorry.", reasoning: "It is 4." });
  content = "a".repeat(33 * 2 ** 20);
  await expect(once(server.model)).rejects.toMatchObject({
    fault: "rejected",
    message: expect.stringContaining("32 MiB"),
  });
});

it.each([
  ["chat", WIRES.chat, "none"],
  ["responses", WIRES.responses, "high"],
])("tells the effort that went to a proxy over %s", async (api, wire, effort) => {
  using server = await provider(wire, () => ({ text: "Hi." }));
  const model = hostedModel(
    "openai/gpt-5.4",
    { OPENAI_API_KEY: MODEL_KEY, OPENAI_BASE_URL: `${server.url}/v1` },
    { api },
  );
  const { sent } = await once(model, { reasoning: "high", reasoningSummary: false });
  const { reasoning_effort, reasoning = { effort: reasoning_effort } } = server.asked[0].body;
  expect(reasoning).toEqual({ effort });
  expect(sent.reasoning).toBe(effort);
});

it("speaks the Responses API to a server of one's own, without OpenAI's key", async () => {
  using server = await provider(WIRES.responses, () => ({ calls: [call("move")] }), { key: "none" });
  const model = await compatibleModel("mine", server.url, { OPENAI_API_KEY: MODEL_KEY }, { api: "responses" });
  expect((await once(model, { reasoning: "low" })).sent.reasoning).toBe("low");
  expect((await twice(model)).calls).toHaveLength(1);
});

it("reaches OpenRouter with an effort, and gives its reasoning details back", async () => {
  const reasoning_details = [
    { type: "reasoning.text", text: "Hm.", signature: "signed", format: "anthropic-claude-v1" },
  ];
  const bodies = [];
  using server = await listen(
    (_request, text) => bodies.push(JSON.parse(text)) && completion({ ...MOVE, reasoning: "Hm.", reasoning_details }),
  );
  const model = hostedModel("openrouter/anthropic/claude-sonnet-4.5", {
    OPENROUTER_API_KEY: MODEL_KEY,
    OPENROUTER_BASE_URL: server.url,
  });
  await twice(model);
  expect(bodies[1]).toMatchObject({ model: "anthropic/claude-sonnet-4.5", messages: [{}, { reasoning_details }, {}] });
  expect((await once(model, { reasoning: "high" })).sent.reasoning).toBe("high");
});

it("reaches a deployment on Azure from the endpoint that its portal gives", async () => {
  const wire = { ...WIRES.responses, path: "/openai/v1/responses", keyOf: (headers) => headers["api-key"] };
  using server = await provider(wire, () => ({ calls: [call("move")] }));
  const model = hostedModel("azure/my-deployment", {
    AZURE_OPENAI_API_KEY: MODEL_KEY,
    AZURE_OPENAI_ENDPOINT: `${server.url}/`,
  });
  expect((await twice(model)).calls).toMatchObject([{ name: "move" }]);
  expect(server.asked[0].body).toMatchObject({ model: "my-deployment", store: false });
});

it.each([
  [{ AWS_BEARER_TOKEN_BEDROCK: MODEL_KEY }, /^Bearer unshaped/],
  [
    { AWS_ACCESS_KEY_ID: "anid", AWS_SECRET_ACCESS_KEY: MODEL_KEY },
    /^AWS4-HMAC-SHA256 Credential=anid\/\d+\/eu-west-1/,
  ],
])("reaches Bedrock with %j", async (credentials, authorization) => {
  const requests = [];
  const content = [{ toolUse: { toolUseId: "t1", name: "move", input: {} } }];
  const usage = { inputTokens: 1000, outputTokens: 100, totalTokens: 1100 };
  using server = await listen(
    (request) =>
      requests.push(request) && {
        body: { output: { message: { role: "assistant", content } }, stopReason: "tool_use", usage },
      },
  );
  const model = hostedModel("bedrock/amazon.nova-pro-v1:0", {
    ...credentials,
    AWS_REGION: "eu-west-1",
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: server.url,
  });
  expect(await twice(model)).toMatchObject({
    calls: [{ name: "move" }],
    usage: { input_tokens: 1000, cost_microusd: expect.any(Number) },
  });
  expect(requests[0].url).toBe("/model/amazon.nova-pro-v1%3A0/converse");
  expect(requests[0].headers.authorization).toMatch(authorization);
});

it.each([
  ["gpt-4o", 0],
  ["gemini-2.5-pro", 0],
  ["gemini-3-pro-preview", undefined],
  ["google/gemini-3.1-flash", undefined],
  ["gemini-flash-latest", undefined],
])("asks %s at temperature %s by default", (name, temperature) => {
  expect(repeatableTemperature(name)).toBe(temperature);
});
