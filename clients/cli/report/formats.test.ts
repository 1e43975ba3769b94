import { parse } from "csv-parse/sync";
import { SaxesParser } from "saxes";
import { describe, expect, it } from "vitest";
import { compareSets } from "../../../core/analysis/comparison.ts";
import { percent } from "../../../core/protocol/figures.ts";
import { reported } from "../../../test/support/reports.ts";
import { comparisonDocument } from "./comparison-document.ts";
import { comparisonCsv, tableCsv, trialsCsv } from "./csv.ts";
import { asMarkdown, asText } from "./document.ts";
import { checkGate } from "./gate.ts";
import { comparisonJunit, setsJunit } from "./junit.ts";
import { setDocument } from "./set-document.ts";
import { tableDocument } from "./table-document.ts";

const LABEL = '=SUM(A1),"<b>|[x](y) &amp; &nbsp;\x1b[2J\0\n# new';
const SET = reported(["PFU-"], { label: LABEL, settings: { temperature: "0.2" } });
const GOOD = reported(["PPPP"], { id: "set_2" });
const COMPARISON = compareSets(GOOD, SET);
const DOCUMENTS = [setDocument(SET, new Map()), tableDocument([SET, GOOD]), comparisonDocument(COMPARISON)];

it("names the conditions in every format", () => {
  const outputs = [
    ...DOCUMENTS.map(asText),
    ...DOCUMENTS.map(asMarkdown),
    trialsCsv(SET),
    tableCsv([SET]),
    comparisonCsv(COMPARISON),
    setsJunit([SET]),
    comparisonJunit(COMPARISON),
  ];
  for (const output of outputs)
    expect(output).toMatch(/conditions\s+alone[\s\S]*build\s+[0-9a-f]{12}[\s\S]*temperature=0\.2/);
});

it("says that a set is incomplete, and gives both figures with their denominators", () => {
  expect(asText(DOCUMENTS[0])).toMatch(/INCOMPLETE: 2 of 4 scored[\s\S]*Strict, of 4\n +1 +50\.0%.* 25\.0%\n/);
  expect(asText(DOCUMENTS[1])).toContain("2 of 4, incomplete");
});

it("says that the effort counts the customer's actions, and leaves out a time that is unknown", () => {
  const conditions = { ...GOOD.report.conditions, user: { kind: "recorded" } };
  const effort = { ...GOOD.report.effort, actions: { median: 19, p90: 31 }, seconds: { median: null, p90: null } };
  const text = asText(setDocument({ ...GOOD, report: { ...GOOD.report, conditions, effort } }, new Map()));
  expect(text.replace(/\s+/g, " ")).toContain("(90th percentile): 19 (31) actions, the customer's included. ");
});

it("says at each k, in every table, when pass^k is over fewer tasks", () => {
  const set = reported(["PPP", "FFU", "FUU"]);
  const eachK = /100\.0% over 1 of 3 tasks/;
  for (const document of [setDocument(set, new Map()), tableDocument([set, GOOD])]) {
    for (const output of [asText(document), asMarkdown(document)]) {
      expect(output).toMatch(/50\.0% over 2 of 3 tasks/);
      expect(output).toMatch(eachK);
    }
  }
  expect(asText(setDocument(set, new Map()))).toMatch(
    /From k = 2.* out task 2,.*\s+From k = 3.* also leave out task 1,/,
  );
  expect(parse(tableCsv([set]), { columns: true })[0]).toMatchObject({ "pass^1_tasks": "3", "pass^3_tasks": "1" });
  expect(setsJunit([set])).toMatch(/"pass\^3" value=".* over 1 of 3 tasks"/);
  expect(checkGate(set, { thresholds: [{ k: 3, value: 1 }] }).checks[1].message).toMatch(eachK);
});

it("names a cap that was hit in every format", () => {
  const set = reported(["PF"], { eachRun: { cut_off_replies: 3 }, settings: { max_output_tokens: "512" } });
  const comparison = compareSets(GOOD, set);
  const documents = [setDocument(set, new Map()), tableDocument([set, GOOD]), comparisonDocument(comparison)];
  const outputs = [
    ...documents.map(asText),
    ...documents.map(asMarkdown),
    trialsCsv(set),
    tableCsv([set]),
    comparisonCsv(comparison),
    setsJunit([set]),
    comparisonJunit(comparison),
  ];
  for (const output of outputs) expect(output).toMatch(/2\s+runs\s+played\s+on[^(]*\(max_output_tokens=512\)/);
  expect(parse(trialsCsv(set), { columns: true })[0].caps).toBe("cut_off");
});

it("says how large a difference the sets could have shown", () => {
  const set = reported(["P".repeat(20).padEnd(40, "F")]);
  expect(asText(comparisonDocument(compareSets(set, set)))).toMatch(
    /No clear difference[\s\S]*difference of 33 points/,
  );
});

it("says in every format that there is no verdict, and why", () => {
  const first = reported([..."PFPFPFPFPFPF"]);
  const chosen = compareSets(first, reported(Array(6).fill("PPPF"), { task_ids: ["1", "3", "5", "7", "9", "11"] }));
  const document = comparisonDocument(chosen);
  for (const output of [asText(document), asMarkdown(document), comparisonJunit(chosen)]) {
    expect(output).toMatch(/No verdict\. The shared tasks look chosen by the failures/);
    expect(output).not.toMatch(/points|No clear difference/);
  }
  expect(comparisonJunit(chosen)).toContain('<error type="chosen_by_results"');
  expect(parse(comparisonCsv(chosen), { columns: true })[0].no_verdict).toBe("chosen_by_results");
});

it("keeps a label as text in a terminal and in Markdown", () => {
  for (const document of DOCUMENTS) {
    expect(asText(document)).not.toContain("\x1b[2J");
    expect(asMarkdown(document)).toContain(String.raw`\<b\>\|\[x\](y) \&amp;`);
    expect(asMarkdown(document)).not.toContain("\n# new");
  }
});

it("writes CSV with a row for each trial, in which no text is a formula and a negative number is a number", () => {
  const rows = parse(trialsCsv(SET), { columns: true });
  expect(rows.map(({ label, verdict }) => [label, verdict])).toEqual(
    ["passed", "failed", "unscored", "missing"].map((verdict) => [
      `'${LABEL.replace("\x1b[2J\0", "\\u001b[2J\\u0000")}`,
      verdict,
    ]),
  );
  expect(parse(tableCsv([SET, GOOD]), { columns: true }).map((row) => [row["pass^1"], row["pass^4"]])).toEqual([
    ["0.5", ""],
    ["1", "1"],
  ]);
  expect(parse(comparisonCsv(COMPARISON), { columns: true })[0].difference).toBe("-0.5");
});

it("writes JUnit XML with failures as failure and outages as error", () => {
  const elements = [];
  const strictParser = new SaxesParser();
  strictParser.on("opentag", ({ name, attributes }) => elements.push({ element: name, ...attributes }));
  strictParser.write(setsJunit([SET])).close();

  const name = '=SUM(A1),"<b>|[x](y) &amp; &nbsp; [2J  # new';
  expect(elements[1]).toEqual({ element: "testsuite", name, tests: "4", failures: "1", errors: "2" });
  expect(
    elements
      .filter(({ element }) => ["testcase", "failure", "error"].includes(element))
      .map(({ element, type }) => (type ? `${element} ${type}` : element)),
  ).toEqual([
    "testcase",
    "testcase",
    "failure forgot_detail",
    "testcase",
    "error infrastructure",
    "testcase",
    "error missing",
  ]);
});

it("never rounds a figure to all or nothing", () => {
  expect([0, Number.EPSILON, 1 - Number.EPSILON, 1].map(percent)).toEqual(["0.0%", "<0.1%", ">99.9%", "100.0%"]);
});

describe("the gate", () => {
  const strong = reported(["PPPPPPPPPP"]);

  it("shows in JUnit XML when it fails though every trial passed", () => {
    const set = reported(["PP", "PP"]);
    expect(setsJunit([set], checkGate(set, { thresholds: [], baseline: strong }))).toContain(
      '<testsuites tests="6" failures="0" errors="1">',
    );
  });

  it("holds a successor build to a baseline, with a warning", () => {
    const scenario = { ...strong.trial_set.scenario, build: "0".repeat(64) };
    const gateOf = (row) => checkGate(reported([row], { scenario }), { thresholds: [], baseline: strong });
    expect(gateOf("PPPPPPPPPP").passed).toBe(true);
    expect(gateOf("PPPPPPPPPP").checks[1].message).toContain("Warning: The sets have different scenario builds");
    expect(setsJunit([], gateOf("PPPPPPPPPP"))).toContain("different scenario builds");
    expect(gateOf("PPFFFFFFFF").reason).toBe("score");
  });

  it.each([
    ["meets its threshold exactly", ["PPPPPPPFFF"], { thresholds: [{ k: 1, value: 0.7 }] }, null],
    [
      "misses one of two",
      ["PPPPPPPFFF"],
      {
        thresholds: [
          { k: 1, value: 0.7 },
          { k: 2, value: 0.7 },
        ],
      },
      "score",
    ],
    ["is perfect but incomplete", ["PUUU"], { thresholds: [{ k: 1, value: 0.5 }] }, "outage"],
    ["is poor and incomplete", ["FFFU"], { thresholds: [{ k: 1, value: 0.5 }] }, "outage"],
    ["is a little below its baseline", ["PPPPPPPPFF"], { baseline: strong }, null],
    ["is clearly below it", ["PPFFFFFFFF"], { baseline: strong }, "score"],
    ["has other tasks than it", ["PP", "PP"], { baseline: strong }, "conditions"],
    ["has a baseline that was cut short", ["FFFF"], { baseline: reported(["P---"]) }, "conditions"],
    ["has a baseline with no scores", ["PP"], { baseline: reported(["UU"]) }, "conditions"],
  ])("judges a set that %s", (_name, grid, gate, reason) => {
    expect(checkGate(reported(grid), { thresholds: [], ...gate })).toMatchObject({ passed: reason === null, reason });
  });
});

it("writes a trial's findings, tokens and cost after the released columns", () => {
  const usage = { input_tokens: 7, output_tokens: 0, cost_microusd: 1500 };
  const set = reported(["F-"], { eachRun: { usage, finding_codes: ["a", "b"], policy_codes: ["c"] } });
  expect(parse(trialsCsv(set)).map((row) => row.slice(-7).join())).toEqual([
    "decided_by,findings,policy_breaches,fix,input_tokens,output_tokens,cost_usd",
    "rules,a b,c,,7,0,0.0015",
    ",,,,,,",
  ]);
});
