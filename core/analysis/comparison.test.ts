import { describe, expect, it } from "vitest";
import { reported } from "../../test/support/reports.ts";
import { CHOICES, HONEST_CHOICES, simulateSelection, worlds } from "../../test/support/simulation.ts";
import { Comparison } from "../protocol/report.ts";
import { compareSets } from "./comparison.ts";

const compare = (base, other) => Comparison.parse(compareSets(base, other));
const [GOOD, BAD] = ["PPPPPPPP", "FFFFFFFF"];

describe("sets on different data", () => {
  const on = (dataset, contents, grid, split = "test") => reported(grid, { dataset, split, contents });

  it.each([
    ["data sets", on("ds_b", ["c", "d"], [GOOD, GOOD])],
    ["splits", on("ds_a", ["c", "d"], [GOOD, GOOD], "train")],
  ])("get no verdict when two %s share only their task ids", (_what, other) => {
    expect(compare(on("ds_a", ["a", "b"], [BAD, BAD]), other)).toMatchObject({
      verdict: "no_clear_difference",
      no_verdict: { reason: "no_shared_tasks" },
      difference: null,
      tasks: [],
      comparable: false,
    });
  });

  it("are paired by content, wherever a task sits", () => {
    expect(compare(on("ds_a", ["a", "b"], [GOOD, BAD]), on("ds_b", ["b", "a"], [BAD, GOOD]))).toMatchObject({
      difference: 0,
      no_verdict: null,
      tasks: [
        { task_id: "0", other_task_id: "1" },
        { task_id: "1", other_task_id: "0" },
      ],
      regressed_task_ids: [],
      warnings: [expect.stringContaining("different data sets")],
    });
  });

  it("count each trial once when a split holds a task twice", () => {
    expect(compare(on("ds_a", ["a", "a"], [GOOD, GOOD]), on("ds_b", ["a"], [BAD])).tasks).toHaveLength(1);
  });

  it("are paired by id only on the same split when a report has no digests", () => {
    const older = on("ds_a", undefined, [GOOD]);
    expect(compare(older, on("ds_a", ["a"], [BAD])).verdict).toBe("worse");
    expect(compare(older, on("ds_b", ["a"], [BAD])).no_verdict.reason).toBe("tasks_unknown");
  });

  it("show no digest while there are runs to play", () => {
    expect(on("ds_a", ["a"], ["P-"]).report.tasks[0]).not.toHaveProperty("content_digest");
  });
});

describe("a second set on some of the first's tasks", () => {
  const first = reported([..."PFFPFPPFPFFPPFPFPFFP"]);
  const idsOf = (verdict) =>
    first.report.tasks.filter(({ trials }) => trials[0].verdict === verdict).map(({ task_id }) => task_id);
  const again = (task_ids, row) => reported(Array(task_ids.length).fill(row), { task_ids, id: "set_2" });

  it.each([
    ["all its failures", idsOf("failed"), "PPPPFFFF", "failures"],
    ["all its failures, however well they go", idsOf("failed"), GOOD, "failures"],
    ["four of its failures", idsOf("failed").slice(2, 6), "PPPPPFFF", "failures"],
    ["all its passes", idsOf("passed"), "PPPPFFFF", "passes"],
    ["four of its passes", idsOf("passed").slice(2, 6), "PPPFFFFF", "passes"],
  ])("gets no verdict on %s, in either order", (_what, ids, row, chosenBy) => {
    for (const comparison of [compare(first, again(ids, row)), compare(again(ids, row), first)]) {
      expect(comparison).toMatchObject({
        verdict: "no_clear_difference",
        no_verdict: {
          reason: "chosen_by_results",
          message: expect.stringContaining(`the ${chosenBy} of "test, tasks=20"`),
        },
        difference: expect.any(Number),
        low: -1,
        high: 1,
        comparable: false,
      });
      expect(comparison.warnings).toContain(comparison.no_verdict.message);
    }
  });

  it("gets a verdict on the first ten", () => {
    const ten = first.trial_set.task_ids.slice(0, 10);
    expect(compare(first, again(ten, GOOD))).toMatchObject({ verdict: "better", no_verdict: null });
    expect(compare(first, again(ten, BAD))).toMatchObject({ verdict: "worse", no_verdict: null });
  });

  const rates = worlds(20);
  const cases = (choices) => Object.keys(choices).flatMap((name) => [1, 4].map((trials) => [name, trials]));

  it.each(cases(CHOICES))("seldom calls an unchanged agent different on %s, after %i trials", (name, trials) => {
    for (const world of ["all 0.5", "all 0.95"])
      expect(simulateSelection(rates[world], trials, CHOICES[name], 150).calledDifferent).toBeLessThan(0.08);
  });

  it.each(cases(HONEST_CHOICES))("seldom refuses a verdict on %s, after %i trials", (name, trials) => {
    for (const gain of [0, 0.4])
      expect(simulateSelection(rates["all 0.5"], trials, HONEST_CHOICES[name], 150, gain).withheld).toBeLessThan(0.08);
  });
});

describe("the conditions", () => {
  const { scenario } = reported(["P"]).trial_set;
  const build = "0".repeat(64);
  const base = reported(["PP"], { eachRun: { judge: "strict", user_script: "script/1" } });

  it.each([
    ["a successor build", { scenario: { ...scenario, build } }, "builds of one revision", true],
    ["another revision", { scenario: { ...scenario, build, revision: "other" } }, "scenario builds", false],
    ["another judge", { eachRun: { judge: "lenient" } }, "judges (strict, then lenient)", false],
    ["another script", { eachRun: { user_script: "script/2" } }, "customer (script/1, then script/2)", true],
  ])("are warned of with %s", (_what, fields, warning, comparable) => {
    expect(compare(base, reported(["PP"], fields))).toMatchObject({
      conditions_match: false,
      comparable,
      warnings: [expect.stringContaining(warning)],
    });
  });

  it("have the same script with and without a persona", () => {
    const pushy = reported(["PP"], { stress: { persona: "pushy" }, eachRun: { user_script: "script/1+personas/1" } });
    expect(compare(base, pushy).warnings).toEqual([expect.stringContaining("difficult customers")]);
  });

  it("do not differ from those of an older report, which names no judge or script", () => {
    const { judges: _judges, user_scripts: _scripts, ...conditions } = base.report.conditions;
    const older = { ...base, report: { ...base.report, conditions } };
    expect(compare(older, base)).toMatchObject({ conditions_match: true, warnings: [] });
  });
});
