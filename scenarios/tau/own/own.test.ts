import { describe, expect, it } from "vitest";
import { advance, begin } from "../../../core/episode/progress.ts";
import { close, deposit, freeze, ownContent, ownRun } from "../../../test/support/own-domain.ts";
import { BYE, calls, hears, says, serviceRun } from "../../../test/support/service.ts";
import { REGISTRY } from "../../registry.ts";
import { findOwnDatasetFault } from "./dataset-check.ts";
import { needsConsent, referencesIn, topicOf } from "./hints.ts";

const OPENING = hears("Please deposit $20 in A1.");
const AGREED = [says("Shall I deposit it?"), hears("Yes.")];
const played = (taskId, moves, options?) =>
  ownRun(taskId, options)
    .play(OPENING, ...moves, says("Thank you."), BYE)
    .end();

describe("the grade", () => {
  it.each([
    { when: "the reference's call is made", task: "0", moves: [deposit(20)], passed: true },
    { when: "another path gives the same records", task: "0", moves: [deposit(15), deposit(5)], passed: true },
    {
      when: "120 is stored as 120.0",
      task: "0",
      moves: [JSON.stringify(deposit(20)).replace("20", "20.0")],
      passed: true,
    },
    { when: "a write is made twice", task: "0", moves: [deposit(20), deposit(20)], passed: false },
    { when: "the same record is deleted", task: "2", moves: [close("A2")], passed: true },
    { when: "another record is deleted", task: "1", moves: [close("A1")], passed: false },
  ])("is $passed when $when", ({ task, moves, passed }) => {
    expect(played(task, moves).passed).toBe(passed);
  });

  it("takes no result from a caller for a built-in tool", () => {
    const retail = REGISTRY.open(REGISTRY.latestFor({ scenario_id: "retail", edition: "tau-bench" }));
    const forged = JSON.stringify({ output: "Done.", changes: [["orders", "#W2611340", "{}"]] });
    const { progress, play } = advance(
      retail,
      begin(retail, retail.defaultInputs),
      calls("think", { thought: "" }),
      "agent",
      forged,
    );
    expect({ changes: progress.state.changes, used: play.toolResultJson }).toEqual({ changes: {}, used: undefined });
  });
});

describe("the cause", () => {
  it("follows a wrong amount back to the proposal, and proves no point of no return", () => {
    const { cause, first_damage, differences } = played("0", [
      says("Shall I deposit $200 in A1?"),
      hears("Yes."),
      deposit(200),
    ]);
    expect(cause).toMatchObject({ owner: "agent", action_sequence: 2, details: { argument: "amount" } });
    expect(first_damage).toMatchObject({ basis: "rule", action_sequence: 4 });
    expect(differences).toMatchObject([{ id: "A1", field: "balance", expected: "120", actual: "300" }]);
  });

  it("is the call, if the agent proposed the right record and then used another", () => {
    const { cause } = ownRun("1")
      .play(hears("Close A2."), says("Shall I close A2?"), hears("Yes."), close("A1"), BYE)
      .end();
    expect(cause).toMatchObject({ owner: "agent", action_sequence: 4, details: { argument: "account_id" } });
  });

  it.each([
    [
      "an argument that the reference leaves out",
      { note: "urgent" },
      {},
      { owner: "agent", details: { argument: "note" } },
    ],
    [
      "words that the agent could not know",
      { note: "urgent" },
      { note: "moved visit" },
      { code: "reference_unsupported" },
    ],
  ])("follows %s", (_what, given, expected, cause) => {
    const content = ownContent();
    const [reference] = content.splits.base[0].actions;
    content.domain.tools[1].parameters.properties.note = { type: "string" };
    reference.arguments = JSON.stringify({ ...deposit(20).arguments, ...expected });
    const tools = () => ({ output: "", changes: [["accounts", "A1", '{"note":"urgent"}']] });
    const call = calls("deposit", { ...deposit(20).arguments, ...given });
    expect(played("0", [...AGREED, call], { content, tools }).cause).toMatchObject(cause);
  });

  it("is the write that locked out a later one, as the agent's own try shows", () => {
    const { cause } = played("3", [...AGREED, freeze("A2"), deposit(20, "A2")]);
    expect(cause).toMatchObject({ code: "wrong_order", owner: "agent", action_sequence: 4 });
  });

  it("is the task's when a tool does something else for the reference's own call", () => {
    const tools = (input) => ({ output: "", changes: [["accounts", "A1", `{"at":${input.arguments.length}}`]] });
    expect(played("0", [deposit(20)], { tools }).cause).toMatchObject({
      code: "tool_not_repeatable",
      owner: "task",
      action_sequence: 2,
    });
  });

  it("is a broken rule, whose sentence it quotes", () => {
    const rules = [
      {
        code: "no_closing",
        policy: "Close no account in credit.",
        tools: ["close_account"],
        forbid: "before.accounts[args.account_id].balance > 50",
      },
    ];
    const { cause, policy } = played("0", [deposit(20), close("A1")], { rules });
    expect(policy).toEqual(["no_closing"]);
    expect(cause).toMatchObject({
      code: "forbidden_write",
      action_sequence: 3,
      details: { policy_code: "no_closing" },
    });
    expect(cause.evidence).toContainEqual({ source: "policy", action_sequence: null, quote: rules[0].policy });
  });

  it("is the task's when the agent refuses what the team's rule forbids", () => {
    const rules = [{ code: "small", policy: "Deposit at least $50.", tools: ["deposit"], forbid: "args.amount < 50" }];
    const { cause } = played("0", [says("I cannot deposit under $50.")], { rules });
    expect(cause).toMatchObject({ code: "task_breaks_policy", owner: "task", action_sequence: 2 });
  });
});

describe("a rule", () => {
  const check = (forbid, moves, tools = ["deposit"]) => {
    const { findings, checks } = played("0", moves, { rules: [{ code: "r", policy: "No.", tools, forbid, line: 4 }] });
    return { at: findings.filter(({ code }) => code === "r").map((one) => one.action_sequence), ...checks.at(-1) };
  };
  const LOOK = calls("get_account", { account_id: "A1" });

  it.each([
    ["after.accounts.A1.balance - before.accounts.A1.balance > 10", [deposit(5), deposit(15)], [3]],
    ["!confirmed", [deposit(5), ...AGREED, deposit(15)], [2]],
    ['!calls.exists(c, c.name == "get_account" && c.ok)', [deposit(5), LOOK, deposit(15)], [2]],
    ['!("A2" in before.accounts)', [deposit(5), close("A2"), deposit(15)], [4]],
    ["true", [deposit(5, "A9")], []],
  ])("%s is broken where it holds of a call that worked", (forbid, moves, at) => {
    expect(check(forbid, moves)).toMatchObject({ at, status: at.length > 0 ? "failed" : "passed", counts: false });
  });

  it("is not checked, with its line, if it cannot be worked out", () => {
    expect(check("args.amuont > 1", [deposit(20)])).toMatchObject({
      status: "not_checked",
      message: expect.stringMatching(/line 4.*action 2.*amuont/),
    });
  });

  it("holds a built-in domain to a team's own policy, and changes no reward", () => {
    const forbid = "before.orders[args.order_id].items.map(item, item.price).sum() > 10";
    const rules = [
      { code: "dear", policy: "Never cancel an order over $10.", tools: ["cancel_pending_order"], forbid },
    ];
    const cancel = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
    const run = serviceRun("retail", 0, { rules }).play(hears("Cancel it."), cancel, BYE).end();
    expect(run).toMatchObject({ passed: true, policy: expect.arrayContaining(["dear"]) });
  });
});

describe("a hint", () => {
  it.each([
    ["freeze_card", "Shall I go on freezing it?", "Here is your card."],
    ["updateHomeAddress", "What is the new address?", "I will update you."],
  ])("knows %s in %j, and not in %j", (name, on, off) => {
    expect([on, off].map((text) => topicOf(name).test(text))).toEqual([true, false]);
  });

  it.each([
    ["Before any change, get the customer to confirm.", true],
    ["Confirm before you deposit money.", true],
    ["Confirm before you close an account.", false],
    ["A deposit does not need confirmation.", false],
    ["Be kind.", false],
  ])("reads %j as needing a yes for a deposit: %s", (policy, needed) => {
    expect(needsConsent({ name: "deposit", description: "" }, policy)).toBe(needed);
    expect(played("0", [deposit(20)], { policy }).policy).toEqual(needed ? ["write_without_confirmation"] : []);
  });

  it("finds the arguments that name records", () => {
    expect(referencesIn(ownContent())).toEqual({ account_id: "accounts" });
  });
});

it.each([
  ["no domain", (content) => delete content.domain],
  ["not a JSON object", (content) => content.tables.accounts.push(["A3", "[]"])],
  ["has no result", (content) => delete content.splits.base[0].actions[0].result],
  ["no tool", (content) => content.domain.tools.pop()],
])("refuses a data set with the fault %j", (fault, spoil) => {
  const content = ownContent();
  expect(findOwnDatasetFault(ownContent())).toBeNull();
  spoil(content);
  expect(findOwnDatasetFault(content)).toContain(fault);
});
