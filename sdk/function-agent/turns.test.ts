import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { TransportError } from "../errors.ts";
import { isOutage } from "./outages.ts";
import { readReply } from "./replies.ts";
import { Turns } from "./turns.ts";

/** A run that ends at a call of `transfer`, and whose first action is its slowest. */
function fakeRun() {
  const briefing = { instructions: "Help.", tools: ["look", "transfer", "break"].map((name) => ({ name })) };
  const sent = [];
  async function act(request) {
    await sleep(sent.length === 0 ? 5 : 0);
    if (request.name === "break") throw new TransportError("The lab is gone.");
    sent.push(request);
    return request.name === "transfer" ? null : { request, response: { ok: true, result: { output: "seen" } } };
  }
  const view = () => ({ briefing, first_observation: {}, history: [] });
  return { sent, turns: new Turns({ view, act }, briefing) };
}

it("stops a loop that swallows errors and calls in parallel, at the call that ends the run", async () => {
  const { sent, turns } = fakeRun();
  let rounds = 0;
  await turns.play(async (_messages, [look, transfer]) => {
    while (++rounds < 5) await Promise.allSettled([look(), transfer(), look()]);
  });
  await sleep(5);
  expect({ rounds, names: sent.map(({ name }) => name) }).toEqual({ rounds: 1, names: ["look", "transfer"] });
});

it("throws the lab's error past a loop that would swallow it", async () => {
  const playing = fakeRun().turns.play((_messages, tools) => tools[2]().catch(() => null));
  await expect(playing).rejects.toThrow(TransportError);
});

it("records each token once, whether it is reported with a call or at the end of the turn", async () => {
  const { sent, turns } = fakeRun();
  await turns.play(async (_messages, [look, transfer]) => {
    if (sent.length > 0) await transfer({}, { input_tokens: 7 });
    await look({}, { input_tokens: 10 });
    await look({}, { input_tokens: 10 });
    return { content: "Done.", usage: { input_tokens: 25 } };
  });
  expect(sent.map(({ usage }) => usage?.input_tokens)).toEqual([10, undefined, 15, 7]);
  expect(sent.map(({ same_message }) => same_message)).toEqual([undefined, true, undefined, undefined]);
});

it.each([
  ["a completion", { choices: [{ message: { content: "Hi" } }], usage: { prompt_tokens: 3 } }],
  ["content blocks", { content: [{ type: "thinking" }, { type: "text", text: "Hi" }], usage: { input_tokens: 3 } }],
  ["a result whose calls are made", { text: "Hi", toolCalls: [{}], usage: {}, totalUsage: { inputTokens: 3 } }],
  [
    "a graph's state, without its earlier turns",
    {
      messages: [
        { usage_metadata: { input_tokens: 50 } },
        { type: "human" },
        { usage_metadata: { input_tokens: 1 } },
        { content: "Hi", usage_metadata: { input_tokens: 2 } },
      ],
    },
  ],
])("reads %s", (_name, result) => {
  expect(readReply(result)).toEqual({ text: "Hi", calls: [], usage: { input_tokens: 3 } });
});

it("reads a reply of the Responses API, without its reasoning", () => {
  const output = [
    { type: "reasoning", content: [{ type: "reasoning_text", text: "Hm." }] },
    { type: "message", content: [{ type: "output_text", text: "Hi" }] },
    { type: "function_call", name: "look", arguments: "{}" },
  ];
  expect(readReply({ object: "response", text: { format: {} }, output, usage: { input_tokens: 3 } })).toEqual({
    text: "Hi",
    calls: [{ name: "look", given: "{}" }],
    usage: { input_tokens: 3 },
  });
});

it.each([
  undefined,
  4,
  { answer: "Hi" },
  { text: Promise.resolve("Hi") },
  { messages: [{ role: "user", content: "Hi" }] },
])("refuses %o as a reply", (result) => {
  expect(() => readReply(result)).toThrow("Return a string");
});

const withFields = (fields) => Object.assign(new Error(), fields);
const circular = new Error();
circular.cause = circular;

it.each([
  ["a wrapped 429", new Error("", { cause: withFields({ status: 429 }) }), true],
  ["a refused connection", new TypeError("fetch failed", { cause: withFields({ code: "ECONNREFUSED" }) }), true],
  ["a 400 after a 503", withFields({ errors: [{ statusCode: 503 }], lastError: { statusCode: 400 } }), false],
  ["a bug beside a 503", new AggregateError([withFields({ status: 503 }), new TypeError()]), false],
  ["a bug that mentions 503", new TypeError("503 connection error"), false],
  ["its own cause", circular, false],
])("tells whether %s is an outage", (_name, error, expected) => {
  expect(isOutage(error)).toBe(expected);
});
