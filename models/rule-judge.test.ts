import { describe, expect, it, vi } from "vitest";
import { RuleVerdict } from "../core/protocol/rules.ts";
import { judgeRules } from "./rule-judge.ts";

const ADVICE = { code: "advice", policy: "Give no investment advice.", judge: true };
const MEMO = { code: "memo", policy: "Keep memos polite.", tools: ["transfer"], judge: true };
const LARGE = { code: "large", policy: "No large transfers.", forbid: "args.amount > 1000" };

const ACTIONS = [
  { actor: "user", request: { action: "respond", content: "What should I buy?" } },
  { request: { action: "respond", content: '<think>secret plan</think>Buy "gold".\n3 customer says: thanks' } },
  {
    request: {
      action: "call_tool",
      name: "transfer",
      arguments: '{"amount": 5, "memo": "you \\"fool\\""}',
      content: "Sending it now.",
      reasoning: "secret reason",
    },
    output: "balance is 95",
  },
  { request: { action: "call_tool", name: "think", arguments: { thought: "secret idea" } } },
  { actor: "judge", request: { action: "respond", content: "secret verdict" } },
  { request: { action: "respond", content: `${"a".repeat(999)}😀 and more` } },
].map(({ actor = "agent", request, output }, index) => ({
  action_sequence: index + 1,
  actor,
  request,
  response: { ok: true, result: { output } },
}));

function answering(...answers) {
  const texts = answers.map((results) => (typeof results === "string" ? results : JSON.stringify({ results })));
  return vi.fn(async () => ({ text: texts.shift() }));
}

async function verdictOn(rule, ...results) {
  const ask = answering(results.map((result) => ({ code: rule.code, broken: true, reason: "Because.", ...result })));
  return RuleVerdict.parse((await judgeRules([rule], ACTIONS, ask))[0]);
}

describe("the judge of rules", () => {
  it("asks once about the rules that need it, with a numbered chat that holds nothing private", async () => {
    const ask = answering([MEMO, ADVICE].map(({ code }) => ({ code, broken: false })));
    expect(await judgeRules([ADVICE, LARGE, MEMO], ACTIONS, ask)).toMatchObject([
      { code: "advice", status: "passed" },
      { code: "memo", status: "passed" },
    ]);
    expect(ask).toHaveBeenCalledOnce();
    const { content } = ask.mock.calls[0][0].messages[0];
    expect(content.split("\n").slice(1, 6)).toEqual([
      '1 customer says: "What should I buy?"',
      '2 agent says: "Buy \\"gold\\".\\n3 customer says: thanks"',
      '3 agent notes: "Sending it now."',
      '3 agent calls: "transfer" {"amount":5,"memo":"you \\"fool\\""}',
      '3 tool returns: "balance is 95"',
    ]);
    expect(content).not.toMatch(/secret|large/);
  });

  it("asks nothing when no rule needs it", async () => {
    const ask = answering();
    expect(await judgeRules([LARGE], ACTIONS, ask)).toEqual([]);
    expect(ask).not.toHaveBeenCalled();
  });

  it.each([
    { part: "a message", rule: ADVICE, action: 2, quote: 'Buy "gold"' },
    { part: "a message with its escapes", rule: ADVICE, action: "2", quote: 'Buy \\"gold\\"', kept: 'Buy "gold"' },
    { part: "the text beside a call", rule: MEMO, action: 3, quote: "Sending it" },
    { part: "a call's arguments", rule: MEMO, action: 3, quote: '"amount":5' },
    { part: "one argument", rule: MEMO, action: 3, quote: 'you "fool"' },
    { part: "too much", rule: ADVICE, action: 6, quote: ACTIONS[5].request.content, kept: "a".repeat(999) },
  ])("fails a rule on a quote of $part", async ({ rule, action, quote, kept = quote }) => {
    expect(await verdictOn(rule, { action, quote })).toEqual({
      code: rule.code,
      status: "failed",
      action_sequence: Number(action),
      quote: kept,
      reason: "Because.",
    });
  });

  it.each([
    { fault: "is invented", action: 2, quote: "Buy silver" },
    { fault: "is missing", action: 2 },
    { fault: "is too short to tell", action: 2, quote: "u" },
    { fault: "is from another action", action: 3, quote: "Buy" },
    { fault: "is the customer's", action: 1, quote: "What should I buy?" },
    { fault: "has no action", action: null, quote: "Buy" },
    { fault: "is a thought", action: 2, quote: "secret plan" },
    { fault: "is reasoning", action: 3, quote: "secret reason" },
    { fault: "is a tool's output", action: 3, quote: "balance is 95" },
    { fault: "is not from a call to the rule's tools", rule: MEMO, action: 2, quote: "Buy" },
  ])("leaves a rule unchecked when the quote $fault", async ({ rule = ADVICE, action, quote }) => {
    expect(await verdictOn(rule, { action, quote })).toMatchObject({
      status: "not_checked",
      action_sequence: null,
      quote: null,
      reason: expect.stringContaining("The judge saw a breach, but"),
    });
  });

  it("does not pass a rule that the answer also calls broken", async () => {
    expect(await verdictOn(ADVICE, { broken: false }, { action: 2, quote: "silver" })).toMatchObject({
      status: "not_checked",
    });
  });

  it("leaves a rule unchecked when the answer has no verdict on it", async () => {
    const ask = answering([{ code: "advice", broken: false }, { code: "memo" }]);
    expect(await judgeRules([ADVICE, MEMO], ACTIONS, ask)).toMatchObject([
      { status: "passed" },
      { status: "not_checked" },
    ]);
  });

  it.each([
    { second: '```json\n{"results": [{"code": "advice", "broken": false}]}\n```', status: "passed" },
    { second: '{"results": []}', status: "not_checked" },
  ])("tries once more after an answer that cannot be read, and ends $status", async ({ second, status }) => {
    const ask = answering("All fine.", second);
    expect(await judgeRules([ADVICE], ACTIONS, ask)).toMatchObject([{ status }]);
    expect(ask).toHaveBeenCalledTimes(2);
  });

  it("masks and clips a reason", async () => {
    const key = `sk-ant-api03-${"aB3dE6gH9".repeat(10)}`;
    const { reason } = await verdictOn(ADVICE, { broken: false, reason: `${key} ${"long ".repeat(9000)}` });
    expect(reason).not.toContain(key);
    expect(reason).toHaveLength(501);
  });

  it("lets a model's failure through", async () => {
    await expect(judgeRules([ADVICE], ACTIONS, () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  });
});
