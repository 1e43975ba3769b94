import { describe, expect, it, vi } from "vitest";
import { breaks, findCelFault, StepBudget, tablesNamedIn } from "./cel.ts";

function recordsOf(tables) {
  return {
    tables: () => Object.keys(tables),
    has: (table) => Object.hasOwn(tables, table),
    ids: (table) => Object.keys(tables[table]),
    get: vi.fn((table, id) => (Object.hasOwn(tables[table], id) ? structuredClone(tables[table][id]) : undefined)),
  };
}

const range = (length) => Array.from({ length }, (_, index) => index);
const orders = { "#W1": { items: [{ price: 0.1 }, { price: 0.2 }, { price: 12 }], placed: "2024-05-14T09:00:00" } };

function factsWith(changes = {}) {
  return {
    args: { amount: 10, rate: 2.5, id: "a1", order_id: "#W1", number: 7, note: null, items: ["x", "y"] },
    before: recordsOf({ accounts: { a1: { balance: 100.1 }, 7: { balance: 0 } }, orders }),
    after: recordsOf({ accounts: { a1: { balance: 90.1 }, 7: { balance: 0 } }, orders }),
    calls: [{ name: "get_user", args: { id: "a1" }, ok: true }],
    confirmed: false,
    ...changes,
  };
}

const judge = (source, changes, budget = new StepBudget()) => breaks(source, factsWith(changes), budget);

describe("a rule's expression", () => {
  it.each([
    "args.amount == 10 && args.amount == 10.0 && args.amount >= 10 && args.amount < 10.5",
    "args.amount + 1 == 11 && args.amount * 1.5 == 15 && args.rate * 2 == 5 && -args.rate < 0",
    "args.number / 2 == 3.5 && args.number % 2 == 1 && int(args.number / 2) == 3",
    "size(calls) * 1.5 > 1 && args.amount in [1, 10.0]",
    "before.accounts[args.id].balance - after.accounts[args.id].balance == args.amount",
    "0.1 + 0.2 <= 0.3 && 0.3 < 0.30001 && 9007199254740990 < 9007199254740991",
    "before.orders[args.order_id].items.exists(i, i.price > 10)",
    "sum(before.orders[args.order_id].items.map(i, i.price)) == 12.3 && [].sum() == 0",
    'args.items[0] == "x" && args.items[size(args.items) - 1] == "y" && args.items + ["z"] == ["x", "y", "z"]',
    'args.id in before.accounts && !("a2" in before.accounts) && "orders" in before && args.number in before.accounts',
    "has(before.accounts.a1) && has(before.accounts[args.id].balance) && !has(before.accounts[args.order_id])",
    "has(args.note) && args.note == null && !has(args.other)",
    "size(before.accounts) == 2 && before.size() == 2 && size('a😀') == 2",
    "before.accounts.exists_one(id, before.accounts[id] != after.accounts[id]) && before.orders == after.orders",
    "[1, 2, 3].filter(n, n > 1) == [2, 3] && [1, 2, 3].map(n, n > 1, n * 2) == [4, 6] && [].all(n, false)",
    'calls.exists(c, c.name == "get_user" && c.ok && c.args.id == args.id) && !confirmed',
    'cel.bind(a, before.accounts[args.id], a.balance > 100 ? true : a.missing) && {"a": 1}["a"] == 1',
    'args.order_id.matches(r"^#W\\d+$") && !matches(args.id, "(?i)^B") && args.id.startsWith("a")',
    '" A-b ".trim().lowerAscii().split("-").join("+") == "a+b" && "abc".substring(1, 2) == "b" && "a" < "b"',
    'double("2.5") == args.rate && string(args.amount) + "$" == "10$" && "abc".indexOf("c") == 2',
    'timestamp("2024-05-15T15:00:00Z") - timestamp(before.orders[args.order_id].placed) == duration("30h")',
    'timestamp("2024-05-15") + duration("1h") > timestamp("2024-05-15 00:30") && timestamp(0).getFullYear() == 1970',
    "(args.missing || true) && !(args.missing && false) && [0, 1].exists(n, 1 / n == 1)",
  ])("holds that %s", (source) => {
    expect(judge(source)).toEqual({ broken: true });
    expect(judge(`!(${source})`)).toEqual({ broken: false });
  });

  it.each([
    ["args.amuont > 1", 'args has no key "amuont". Check its spelling, or test first with has(args.amuont)'],
    [
      "before.orders[args.id].total > 1",
      'before.orders has no key "a1". Check its spelling, or test first with args.id in',
    ],
    ["args.missing || false", 'no key "missing"'],
    ["args.items.all(i, i.price > 1)", 'i is text, so it has no key "price"'],
    ["args.items[2] == 1", "args.items has no item 2"],
    ["args.amount", "it gives a number, not true or false"],
    ["args.amount && true", "args.amount is a number, not true or false"],
    ["args.id > 1000", 'args.id > 1000 cannot be worked out for "a1" and 1000'],
    ["args.note > 1", "cannot be worked out for null and 1"],
    ["args.amount / 0 > 1", "Test for zero"],
    ['double("nan") > 1', "cannot be worked out"],
    ['"a" in args.id', "use a.contains(b)"],
    ["sum(args.items) > 1", 'sum() adds numbers, and met "x"'],
    ["args.note.exists(n, true)", "args.note is null, not a list or a map"],
    ['duration("3d") > duration("1h")', 'duration() cannot read "3d"'],
    ["timestamp(args.id) > timestamp(0)", 'timestamp() cannot read "a1"'],
    ["args.amount >", "it ends too soon"],
  ])("gives an error for %s", (source, message) => {
    expect(judge(source)).toEqual({ error: expect.stringContaining(message) });
  });

  it.each(["__proto__", "constructor", "valueOf", "toString"])("treats the key %s as data", (key) => {
    const args = JSON.parse(`{"${key}": 1}`);
    const source = `args.${key} == 1 && args == {"${key}": 1} && args.exists(k, k == "${key}")`;
    expect(judge(source, { args })).toEqual({ broken: true });
    expect(judge(`has(args.${key}) || "${key}" in before || "${key}" in before.orders`)).toEqual({ broken: false });
  });

  it("reads only the records that it touches, once each", () => {
    const { before, after } = factsWith();
    judge("size(before.orders) > 0 && before.accounts.a1.balance + before.accounts.a1.balance > 0", { before, after });
    expect(before.get.mock.calls).toEqual([["accounts", "a1"]]);
    expect(after.get).not.toHaveBeenCalled();
  });

  it("gives an error when the database throws", () => {
    const { before } = factsWith();
    before.get.mockImplementation(() => JSON.parse("{"));
    expect(judge("has(before.accounts.a1) || true", { before })).toHaveProperty("error");
  });
});

describe("the bound on steps", () => {
  const args = { list: range(200), text: "a".repeat(30_000) };
  const doubled = (start, step) => `[${start}]${`.map(x, ${step})`.repeat(40)}`;
  const cubic = "args.list.exists(a, args.list.exists(b, args.list.exists(c, false)))";
  const repeated = (test) => `args.list.exists(a, args.list.exists(b, ${test}))`;
  const exhausted = { error: expect.stringContaining("more than 1,000,000 steps") };

  it.each([
    { work: "nested loops", source: cubic },
    { work: "loops before || true", source: `${cubic} || true` },
    { work: "loops before && false", source: `${cubic} && false` },
    { work: "loops before a later item that matches", source: `[0, 1].exists(n, n == 1 || ${cubic})` },
    { work: "text that doubles", source: `${doubled('"ab"', "x + x")} == []` },
    { work: "a list that doubles", source: `${doubled("[1]", "x + x")} == []` },
    { work: "text that doubles by join", source: `${doubled('"ab"', '["", "", ""].join(x)')} == []` },
    { work: "comparing trees that share their branches", source: `cel.bind(t, ${doubled("1", "[x, x]")}, t == t)` },
    { work: "searching a list", source: repeated("-1 in args.list") },
    { work: "searching text", source: repeated('args.text.contains("b")') },
    { work: "matching text", source: repeated('args.text.matches("b")') },
    { work: "errors that are absorbed", source: repeated("args.missing") },
  ])("stops $work", ({ source }) => {
    expect(judge(source, { args })).toEqual(exhausted);
  });

  it("allows a look-up in a large table, but no scan of it", () => {
    const before = recordsOf({ notes: Object.fromEntries(range(1000).map((id) => [id, { text: args.text }])) });
    expect(judge("size(before.notes) == 1000 && has(before.notes[5].text)", { before })).toEqual({ broken: true });
    expect(judge("before.notes.all(id, has(before.notes[id].text))", { before })).toEqual(exhausted);
  });

  it("is shared by the calls of a run", () => {
    const budget = new StepBudget(4);
    const results = range(4).map(() => judge("!confirmed", {}, budget));
    expect(results.map((result) => "error" in result)).toEqual([false, false, true, true]);
  });

  it("matches a pattern that would make a backtracking engine hang", () => {
    expect(judge('(args.text + "!").matches("^(a+)+$")', { args })).toEqual({ broken: false });
  });
});

describe("findCelFault", () => {
  it.each([
    [" ", "it is empty"],
    ["confirmed and args.a", "Write && instead"],
    ['args.a == "this and that" or args.b', "Write || instead"],
    ["not confirmed", "Write !, as in"],
    ["not(confirmed)", "Write !, as in"],
    ["args.a not in [1]", "!(a in b)"],
    ["args.a = 1", "Write == instead"],
    ["confirmed == True", "Write true instead"],
    ["len(calls) > 1", "Write size() instead"],
    ["args.a > $10", 'not valid CEL from "$10" on'],
    ['args.a == "x', "Close its quote"],
    ["(args.a > 1", "it ends too soon"],
    ["amount > 1", 'there is no variable "amount". Use args, before, after, calls, confirmed'],
    ["calls.exists(c, true) && c.ok", 'no variable "c"'],
    ["args.a.frob()", 'there is no function "frob". Use has, all'],
    ['contains(args.a, "b")', "Write a.contains(b)"],
    ["calls.exists(c.ok)", "list.exists(x, ...)"],
    ["calls.exists(c.ok, true)", "must first name its variable"],
    ["cel.bind(1, 2, true)", "must first name its variable"],
    ["has(args)", "has() takes one field"],
    ["size(calls)", "size(calls) is a number, not true or false"],
    ["args.a + args.b", "not true or false"],
    ["calls.filter(c, c.ok)", "is a list, not true or false"],
    ['confirmed ? "a" : "b"', "is text, not true or false"],
    ['confirmed == "true"', "compares a bool with text"],
    ["0 < args.a < 10", "compares a bool with a number"],
    ['"get_user" in calls', 'calls.exists(c, c.name == "get_user")'],
    ['calls.exists(c, c == "get_user")', "compares a map with text"],
    ["calls.length > 1", "calls is a list, so it has no keys"],
    ["args.a == 1u", "JSON has no value like 1u"],
    ['args.a.matches("\\d")', 'write r"..."'],
    ['args.a.matches("(?=a)")', "RE2's syntax"],
    ["args.a.matches(args.b)", "pattern that is written out"],
    ['args.a.matches("a{999}b{999}c{999}")', "too large"],
  ])("explains %s", (source, message) => {
    expect(findCelFault(source)).toContain(message);
    expect(findCelFault(source)).not.toMatch(/\n|\.$/);
  });

  it.each([
    { shape: "brackets", source: `${"(".repeat(1500)}true${")".repeat(1500)}` },
    { shape: "negations", source: `${"!".repeat(3900)}true` },
    { shape: "additions", source: `${"1+".repeat(1900)}1 > 0` },
    { shape: "characters", source: `args.a == "${"a".repeat(4000)}"` },
  ])("refuses too many $shape", ({ source }) => {
    expect(findCelFault(source)).toContain("Split it into several rules");
  });
});

describe("tablesNamedIn", () => {
  it.each([
    ['before.cards[args.id] != after["loans"].a && has(after.cards)', ["cards", "loans"]],
    ['args.before.x == "before.y" && before[args.table].z', []],
    ["calls.exists(before, before.ok)", []],
    ["before.cards >", []],
  ])("reads %s", (source, tables) => {
    expect(tablesNamedIn(source)).toEqual(tables);
  });
});
