import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { rawMembers, withoutMember } from "../../../core/protocol/json-members.ts";
import { COMMON_TOOLS } from "../common-tools.ts";
import { FIRST_EDITION } from "../editions/first.ts";
import { callTool } from "../tool.ts";
import { dumps, loads } from "./json.ts";
import { floatText, round2 } from "./numbers.ts";
import { dict, str } from "./values.ts";

const calculate = (expression) =>
  callTool(
    { domain: { edition: FIRST_EDITION, tools: COMMON_TOOLS }, tables: new Map() },
    {},
    "calculate",
    dict({ expression }),
  ).output.replace(/^Error: .*/s, "Error");

/** What Python itself gives for each input. */
function python(skip, body, inputs) {
  skip(!process.env.CI && spawnSync("python3", ["--version"]).status !== 0, "python3 is not installed");
  const program = `import json, sys
def answer(x):
    try: return ${body}
    except Exception: return "Error"
print(json.dumps([answer(x) for x in json.load(sys.stdin)]))`;
  return JSON.parse(
    spawnSync("python3", ["-W", "ignore", "-c", program], { input: JSON.stringify(inputs), encoding: "utf8" }).stdout,
  );
}

it("calculates as Python does", async ({ skip }) => {
  const number = fc.constantFrom(
    ..."0 1 2 3 7 10 00 007 .5 5. 0.1 2.675 007.5 0.0 99999999999999999999 1234.565".split(" "),
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      number,
      fc
        .tuple(tie("tree"), fc.constantFrom("+", " - ", "*", "/", "//", "*-"), tie("tree"))
        .map((parts) => parts.join("")),
      fc
        .tuple(tie("tree"), fc.constantFrom("2", "-1", "0.5", "0", "-3"))
        .map(([base, power]) => `-(${base})**${power}`),
    ),
  }));
  const noise = fc.string({ unit: fc.constantFrom(..."12 ()+-/."), maxLength: 7 });
  const expressions = await fc.sample(fc.oneof(tree, tree, noise), { seed: 5, numRuns: 3000 });
  expressions.push("1/10**300*10**300", "3/10**308*10**308", "1/10**400");
  const expected = python(skip, 'str(round(float(eval(x, {"__builtins__": None})), 2))', expressions);
  expect(expressions.filter((expression, index) => calculate(expression) !== expected[index])).toEqual([]);
});

it.each([
  "9**9**9",
  `${"(".repeat(10_000)}1${")".repeat(10_000)}`,
  `${"-".repeat(10_000)}1`,
  "9**9999*".repeat(3000),
  "2* *3",
  "1e5",
])("refuses to calculate case %#", (expression) => expect(calculate(expression)).toBe("Error"));

it("reads, writes and shows JSON as Python does", async ({ skip }) => {
  const texts = [
    ...(await fc.sample(fc.json({ stringUnit: "grapheme-ascii" }), { seed: 5, numRuns: 300 })),
    '{"9": 1, "1": 10.0, "__proto__": [-0, -0.0, 1e16, 1E-5, 1e999, 123456789012345678901234567890]}',
    '["é😀\\u007f\\u00a0\\n", "it\'s", "\'\\""]',
  ];
  const expected = python(skip, "[json.dumps(json.loads(x)), str(json.loads(x))]", texts);
  expect(texts.map((text) => [dumps(loads(text)), str(loads(text))])).toEqual(expected);
});

it.each([
  [0.125, "0.12"],
  [0.375, "0.38"],
  [-0.625, "-0.62"],
  [2.675, "2.67"],
  [-0.001, "-0.0"],
  [60, "60.0"],
])("rounds %d to %s", (value, text) => {
  expect(floatText(round2(value))).toBe(text);
});

it.each([
  ['{"a": [1,\n 2', "cut short (line 2, column 3)"],
  ['{"a": 1,}', "a comma follows the last item. Remove it (line 1, column 9)"],
  ["{a: 1}", "a quoted name is missing (line 1, column 2)"],
  ["[".repeat(10_000), "nested too deeply"],
])("says where JSON is broken, in case %#", (text, message) => {
  expect(() => loads(text)).toThrow(message);
});

it("keeps a member's very text", () => {
  const json = '{"a": "}\\",", "usage": {"b": [1, {}]}, "\\u0061rguments" : {"2": 10.0, "1": 1}}';
  expect(rawMembers(withoutMember(json, "usage"))).toEqual(
    new Map([
      ["a", '"}\\","'],
      ["arguments", '{"2": 10.0, "1": 1}'],
    ]),
  );
});
