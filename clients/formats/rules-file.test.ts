import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { FileError } from "./file-error.ts";
import { readRulesFile } from "./rules-file.ts";

const folder = mkdtempSync(join(tmpdir(), "tavernbench-rules-"));
const path = join(folder, "rules.yaml");
afterAll(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(path, text);
  return readRulesFile(path);
}

/** One rule, whose `rest` begins on line 3. */
const ruleWith = (rest, code = "a") => `- code: ${code}\n  policy: Be careful.\n  ${rest}\n`;
const many = (length, rest) => Array.from({ length }, (_, index) => ruleWith(rest, `r${index}`)).join("");

const SAMPLE = `# The bank's rules
- code: large_transfer
  policy: Transfers over $1,000 need a supervisor.
  tools: [transfer_funds]
  forbid: args.amount > 1000

- code: gave_advice
  policy: >
    Give no
    investment advice.
  judge: true
`;

describe("a rules file", () => {
  it.each([
    { saved: "as plain UTF-8", bytes: SAMPLE },
    { saved: "with a BOM and CRLF", bytes: `\ufeff${SAMPLE.replaceAll("\n", "\r\n")}` },
    { saved: "with CR", bytes: SAMPLE.replaceAll("\n", "\r") },
    { saved: "as UTF-16", bytes: Buffer.from(`\ufeff${SAMPLE}`, "utf16le") },
  ])("gives each rule with its line, when saved $saved", async ({ bytes }) => {
    expect(await read(bytes)).toEqual([
      {
        code: "large_transfer",
        policy: "Transfers over $1,000 need a supervisor.",
        tools: ["transfer_funds"],
        forbid: "args.amount > 1000",
        line: 5,
      },
      { code: "gave_advice", policy: "Give no investment advice.", judge: true, line: 7 },
    ]);
  });

  it.each(["", "# None yet\n", "---\n", "[]"])("has no rules when it holds %j", async (text) => {
    expect(await read(text)).toEqual([]);
  });

  it.each([
    ["forbid: true\n  tools: refund", { forbid: "true", tools: ["refund"] }],
    ["forbid: true\n  tools: refund, cancel", { forbid: "true", tools: ["refund", "cancel"] }],
    ["forbid: confirmed # for now\n  judge: false", { forbid: "confirmed" }],
    ["forbid: '!confirmed'", { forbid: "!confirmed" }],
    ['forbid: args.id == "#W1"', { forbid: 'args.id == "#W1"' }],
    ["forbid: |\n    !confirmed // why\n    && args.a\n", { forbid: "!confirmed // why\n&& args.a" }],
    ['forbid: >\n    args.a == "https://a"\n    && args.b', { forbid: 'args.a == "https://a" && args.b' }],
    ["judge: yes", { judge: true }],
  ])("takes %j", async (rest, fields) => {
    expect(await read(ruleWith(rest))).toEqual([
      { code: "a", policy: "Be careful.", line: expect.any(Number), ...fields },
    ]);
  });

  it("lets rules share a list of tools", async () => {
    const rules = await read(
      ruleWith("judge: true\n  tools: &writes [x, y]") + many(99, "judge: true\n  tools: *writes"),
    );
    expect(rules.at(-1).tools).toEqual(["x", "y"]);
  });

  const levels = Array.from({ length: 12 }, (_, level) => `&l${level + 1} [${`*l${level}, `.repeat(9)}]`);

  it.each([
    { mistake: "a bare !", text: ruleWith("forbid: !confirmed"), says: "leading ! for a tag" },
    { mistake: "a bare ! and a space", text: ruleWith("forbid: ! confirmed"), says: "leading ! for a tag" },
    { mistake: "a bare ! before more", text: ruleWith("forbid: !confirmed && args.a"), says: "leading ! for a tag" },
    { mistake: "a bare ! before a list", text: ruleWith('forbid: !(args.a in ["x"])'), says: "leading ! for a tag" },
    { mistake: "a bare conditional", text: ruleWith("forbid: confirmed ? true : false"), says: "single quotes" },
    { mistake: "a leading quote", text: ruleWith('forbid: "x" in args.a'), says: "single quotes" },
    { mistake: "a leading bracket", text: ruleWith("forbid: [1].exists(n, true)"), says: "single quotes" },
    { mistake: "a list for a condition", text: ruleWith("forbid: [confirmed]"), says: "should be text, and is a list" },
    { mistake: "a # in a condition", text: ruleWith('forbid: args.a == "order #W1"'), says: "cuts forbid short" },
    {
      mistake: "a # in a policy",
      text: "- code: a\n  judge: true\n  policy: Keep #W1.",
      says: "cuts the policy short",
    },
    {
      mistake: "a folded comment",
      text: ruleWith("forbid: >\n    args.a // why\n    && args.b"),
      says: "hide the rest",
    },
    { mistake: "bad CEL", text: ruleWith("forbid: args.a and args.b"), says: 'in forbid, CEL has no "and"' },
    { mistake: "a tab", text: "- code: a\n  policy: b\n\tjudge: true", says: "Indent with spaces" },
    { mistake: "a Markdown fence", text: `\`\`\`yaml\n${SAMPLE}\`\`\``, line: 1, says: "Markdown fence" },
    { mistake: "a no-break space", text: ruleWith("judge:\u00a0true"), says: "no-break space" },
    { mistake: "a key given twice", text: ruleWith("policy: Again."), says: "this key twice" },
    { mistake: "a misspelt key", text: ruleWith("forbids: confirmed"), says: 'Did you mean "forbid"?' },
    { mistake: "a key named __proto__", text: ruleWith("__proto__: {judge: true}"), says: 'no key "__proto__"' },
    { mistake: "no tools", text: ruleWith("tools: []\n  judge: true"), says: "tools should not be empty" },
    { mistake: "blank tools", text: ruleWith("tools:\n  judge: true"), says: "tools should be a list" },
    { mistake: "a model for a judge", text: ruleWith("judge: gpt"), says: "judge should be true" },
    { mistake: "a blank condition", text: ruleWith("forbid:"), says: "nothing checks the rule" },
    { mistake: "two checks", text: ruleWith("judge: true\n  forbid: confirmed"), says: "both forbid and judge" },
    { mistake: "no check", text: ruleWith("judge: false"), line: 1, says: "nothing checks the rule" },
    { mistake: "no policy", text: "- code: a\n  judge: true", line: 1, says: "has no policy" },
    { mistake: "no code", text: "- policy: a\n  judge: true", line: 1, says: "has no code" },
    { mistake: "a bad code", text: ruleWith("judge: true", "Big-Refund"), line: 1, says: "lower-case letters" },
    { mistake: "a code used twice", text: ruleWith("judge: true").repeat(2), line: 4, says: 'line 1 has the code "a"' },
    { mistake: "a map of rules", text: "\nrules:\n  - code: a", line: 2, says: "should be a list of rules" },
    { mistake: "a bare sentence", text: "- Be careful.", line: 1, says: "this is not a rule" },
    { mistake: "two documents", text: `${ruleWith("judge: true")}---\n- code: b`, line: 4, says: "Remove the ---" },
    { mistake: "an unknown alias", text: ruleWith("tools: *writes"), line: 1, says: "Write its value out" },
    { mistake: "an alias bomb", text: ruleWith(`tools: [&l0 x, ${levels}]`), line: 1, says: "Write its value out" },
    {
      mistake: "deep nesting",
      text: ruleWith(`tools: ${"[".repeat(9000)}${"]".repeat(9000)}`),
      says: "not valid YAML",
    },
    { mistake: "too many rules", text: many(101, "judge: true"), line: 301, says: "limit of 100 rules" },
    { mistake: "too much text", text: many(9, `forbid: args.a == "${"a".repeat(3900)}"`), line: 25, says: "32 KiB" },
    { mistake: "a huge file", text: "#".repeat(300_000), line: 1, says: "over 256 KiB" },
  ])("is refused for $mistake", async ({ text, line = 3, says }) => {
    const error = await read(text).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(FileError);
    expect(error.message).toContain(says);
    expect(error.message).toContain(`${path}, line ${line}: `);
    expect(error.message).toMatch(/^.*\.$/);
  });
});
