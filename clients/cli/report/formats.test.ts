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
import { setDocument, tableDocument } from "./set-document.ts";

const LABEL = '=SUM(A1),"<b>|[x](y) &amp; &nbsp;\x1b[2J\0\n# new';
const SET = reported(["PFU-"], { label: LABEL, settings: { temperature: "0.2" } });
const GOOD = reported(["PPPP"]);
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

it("says how large a difference the sets could have shown", () => {
  const set = reported(["P".repeat(20).padEnd(40, "F")]);
  expect(asText(comparisonDocument(compareSets(set, set)))).toMatch(
    /No clear difference[\s\S]*difference of 33 points/,
  );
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
