import { expect, it } from "vitest";
import { leavesOf, readTree, unmatchedParts } from "./json-tree.ts";

it("keeps each value's digits, order and place", () => {
  const json = '{"b": 10.0, "2": ["x\\"]", {}], "b": 12345678901234567890}';
  const leaves = leavesOf(readTree(json));
  expect(leaves.map(({ text }) => text)).toEqual(["10.0", 'x"]', "12345678901234567890"]);
  expect(json.slice(leaves[1].start, leaves[1].end)).toBe('"x\\"]"');
});

it.each(["Error: no such order", "12", '{"cut": "sho', `${"[".repeat(9)}${"]".repeat(9)}`])(
  "leaves %s as text",
  (text) => {
    expect(readTree(text)).toBeNull();
  },
);

it.each([
  { when: "only the zeros differ", one: "[10.0]", other: "[10]", parts: [[], []] },
  { when: "a number is sent as text", one: '["10"]', other: "[10]", parts: [['"10"'], ["10"]] },
  { when: "an item is missing", one: "[2, 3]", other: "[1, 2, 3]", parts: [[], ["1"]] },
  { when: "one field differs", one: '[{"a": 1, "b": 2, "c": 9}]', other: '[{"a": 1, "b": 3}]', parts: [["2"], ["3"]] },
  { when: "only a field is added", one: '{"a": 1, "c": 9}', other: '{"a": 1}', parts: [["9"], []] },
  {
    when: "only the order differs",
    one: "[1, 2]",
    other: "[2, 1]",
    parts: [
      ["1", "2"],
      ["2", "1"],
    ],
  },
])("finds what is unmatched when $when", ({ one, other, parts }) => {
  const [inOne, inOther] = unmatchedParts(readTree(one), readTree(other));
  const textsOf = (json, ranges) => ranges.map(({ start, end }) => json.slice(start, end));
  expect([textsOf(one, inOne), textsOf(other, inOther)]).toEqual(parts);
});
