import { describe, expect, it } from "vitest";
import { reported, summary } from "../../test/support/reports.ts";
import { Comparison, Report } from "../protocol/report.ts";
import { readUsage, totalUsage } from "../protocol/usage.ts";
import { compareSets } from "./comparison.ts";

const report = (...args) => Report.parse(reported(...args).report);
const values = (curve) => curve.map(({ value }) => value);

it("shows one success and three outages as 1 of 4 scored, with both figures", () => {
  const { pass_hat_k, pass_hat_k_strict, ...counts } = report(["PUUU"]);
  expect(counts).toMatchObject({ planned: 4, scored: 1, passed: 1, unscored: 3, complete: false, causes: [] });
  expect(values(pass_hat_k)).toEqual([1, null, null, null]);
  expect(values(pass_hat_k_strict)).toEqual([0.25, 0, 0, 0]);
});

it("leaves a task with fewer than k scored trials out of pass^k, and lists it", () => {
  const { pass_hat_k, missing } = report(["PPF", "PA-"]);
  expect(pass_hat_k.map(({ value, tasks, left_out }) => [value, tasks, left_out])).toEqual([
    [expect.closeTo(5 / 6), 2, []],
    [expect.closeTo(1 / 3), 1, ["1"]],
    [0, 1, ["1"]],
  ]);
  expect(missing).toEqual([
    { task_id: "1", trial: 1 },
    { task_id: "1", trial: 2 },
  ]);
});

it("counts a slot once, however often it was tried, and keeps a row for each trial", () => {
  const extraRuns = [
    summary("0", 0, "U", { run_id: "a" }),
    summary("0", 0, "U", { run_id: "b" }),
    summary("0", 1, "U", { run_id: "c" }),
  ];
  const { tasks, ...counts } = report(["PUP"], { extraRuns });
  expect(counts).toMatchObject({ scored: 2, unscored: 1, replaced: 3 });
  expect(tasks[0].trials.map(({ run_id }) => run_id)).toEqual(["run_0_0_P", "run_0_1_U", "run_0_2_P"]);
});

it("groups failures by cause, largest first, and measures the effort of scored runs", () => {
  const { causes, effort } = report(["FGGPPU"]);
  expect(causes).toEqual([
    { code: "gave_up", count: 2, run_ids: ["run_0_1_G", "run_0_2_G"] },
    { code: "forgot_detail", count: 1, run_ids: ["run_0_0_F"] },
  ]);
  expect(effort.actions).toEqual({ median: 30, p90: 46 });
});

it.each([
  ["output_limit", null, "max_output_tokens"],
  ["user_output_limit", null, "USER_MAX_OUTPUT_TOKENS"],
  ["judge_output_limit", null, "JUDGE_MAX_OUTPUT_TOKENS"],
  ["budget_exhausted", "The judge spent the account's tokens, USER_TOKENS_PER_MONTH.", "USER_TOKENS_PER_MONTH"],
  ["agent_looped", "The simulated user spent the run's cap of tokens, USER_TOKENS_PER_RUN.", "USER_TOKENS_PER_RUN"],
])("names the cap behind %s, even in a run that was replaced", (reason, detail, setting) => {
  const extraRuns = [summary("0", 0, "U", { run_id: "a", reason, detail })];
  expect(report(["P"], { extraRuns }).caps).toEqual([
    { code: reason, count: 1, run_ids: ["a"], setting, message: expect.stringContaining(setting) },
  ]);
});

it("shows the idle floor, and keeps a faulty task in the figures but for one", () => {
  const { idle_floor, pass_hat_k, pass_hat_k_without_faulty } = report(["PP", "FF"], {
    idleTaskIds: ["0"],
    faultyTaskIds: ["1"],
  });
  expect(idle_floor).toEqual({ value: 0.5, task_ids: ["0"] });
  expect(values(pass_hat_k)).toEqual([0.5, 0.5]);
  expect(values(pass_hat_k_without_faulty)).toEqual([1, 1]);
});

it("reports the largest set, of 10 tasks and 1,000 trials", () => {
  const { pass_hat_k } = report(
    Array.from({ length: 10 }, (_, task) => "P".repeat(1000 - 50 * task).padEnd(1000, "F")),
  );
  expect(pass_hat_k[0].value).toBeCloseTo(0.775);
  expect(pass_hat_k[999].value).toBe(0.1);
});

it.each([
  [
    [undefined, "much"],
    [null, null, null],
  ],
  [
    [{ input_tokens: 5, cost_microusd: 7 }, undefined, { input_tokens: 1, output_tokens: 2, cost_microusd: 0 }],
    [6, 2, 7],
  ],
  [
    [
      { input_tokens: 5, cost_microusd: 7 },
      { input_tokens: 5, cost_microusd: "0.5" },
    ],
    [10, null, null],
  ],
])("totals the usage %j, and never calls the unknown zero", (sent, totals) => {
  expect(Object.values(totalUsage(sent.map(readUsage)))).toEqual(totals);
});

describe("a comparison", () => {
  const compare = (base, other) => Comparison.parse(compareSets(base, other));

  it("is said of the other set, and lists what changed", () => {
    const base = reported(["PPPPPPPP", "PPPPPPPP", "PFPPPPPP"], {
      settings: { temperature: "0" },
      agent_metadata: { model: "m" },
    });
    const other = reported(["FFFFFFFP", "PPPPPPPP", "FFFFFFFF"], {
      settings: { temperature: "1" },
      agent_metadata: { model: "m" },
    });
    expect(compare(base, other)).toMatchObject({
      verdict: "worse",
      difference: expect.closeTo(-14 / 24),
      regressed_task_ids: ["0"],
      changed_settings: [{ name: "settings.temperature", base: "0", other: "1" }],
      conditions_match: true,
      warnings: [],
    });
    expect(compare(other, base).verdict).toBe("better");
  });

  it("warns of another build, another limit and an incomplete set", () => {
    const base = reported(["PPF"]);
    const other = reported(["PP-"], {
      scenario: { ...base.trial_set.scenario, build: "0".repeat(64) },
      max_actions: 60,
    });
    expect(compare(base, other)).toMatchObject({
      conditions_match: false,
      warnings: ["scenario builds", "action limits", "2 of 3 scored"].map((text) => expect.stringContaining(text)),
    });
  });

  it("has no figures when nothing was scored in both", () => {
    expect(compare(reported(["PP"]), reported(["UU"]))).toMatchObject({
      difference: null,
      low: null,
      verdict: "no_clear_difference",
    });
  });
});
