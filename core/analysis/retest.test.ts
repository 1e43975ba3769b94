import { expect, it } from "vitest";
import { reported } from "../../test/support/reports.ts";
import { simulateRetest } from "../../test/support/retest-simulation.ts";
import { worlds } from "../../test/support/simulation.ts";
import { judgeRetest, planOfArm, planRetest } from "./retest.ts";

const rows = (count, marks) => Array.from({ length: count }, () => marks);

it("plays each task that failed once or more, and a repeatable sample of those that always passed", () => {
  const source = reported(["FF", "PF", "U-", ...rows(30, "PP")]);
  const plan = planRetest(source);

  expect(plan).toMatchObject({ failed_task_ids: ["0", "1"], passed_tasks: 30, trials: 4 });
  expect(plan.passed_task_ids.filter((id) => Number(id) >= 3)).toHaveLength(5);
  expect(planRetest(source)).toEqual(plan);
  expect(planRetest(source, { seed: "other" }).passed_task_ids).not.toEqual(plan.passed_task_ids);
  const task_ids = [...plan.failed_task_ids, ...plan.passed_task_ids];
  expect(planOfArm(source.report, { ...source.trial_set, task_ids, trials: 4 })).toEqual(plan);
});

it("keeps a set's number of trials when that is over 4", () => {
  expect(planRetest(reported(["PPPPPF"])).trials).toBe(6);
});

it.each([
  { when: "it mends and harms nothing", sample: rows(5, "PPPP"), of: 50, verdict: "better", harm: null },
  { when: "the sample clearly drops", sample: rows(5, "PPFF"), of: 5, verdict: "no_clear_difference", harm: "clear" },
  {
    when: "a slight drop is over few tasks",
    sample: ["PPPF", "PPPF", ...rows(3, "PPPP")],
    of: 5,
    verdict: "better",
    harm: null,
  },
  {
    when: "a slight drop is over many tasks",
    sample: ["PPPF", "PPPF", ...rows(3, "PPPP")],
    of: 200,
    verdict: "no_clear_difference",
    harm: "outweighs_gain",
  },
  { when: "a run is missing", sample: ["PPP-", ...rows(4, "PPPP")], of: 5, verdict: "no_clear_difference", harm: null },
])("says $verdict when $when", ({ sample, of, verdict, harm }) => {
  const control = reported([...rows(10, "FFFF"), ...rows(5, "PPPP")]);
  const changed = reported([...rows(10, "PPPP"), ...sample]);
  const ids = control.trial_set.task_ids;
  const plan = { failed_task_ids: ids.slice(0, 10), passed_task_ids: ids.slice(10), passed_tasks: of, trials: 4 };
  expect(judgeRetest(plan, control, changed)).toMatchObject({ comparison: { verdict }, harm, failed: { value: 1 } });
});

it.each(["all 0.5", "all 0.8", "mixed, 0 to 1"])(
  "seldom calls a change that does nothing better, where a rerun of the failures would (%s)",
  (world) => {
    const { calledBetter, withNoControl } = simulateRetest(worlds(20)[world], 1, 300);
    expect(calledBetter).toBeLessThanOrEqual(0.05);
    expect(withNoControl).toBeGreaterThan(0.2);
  },
);

it("mostly calls a change that halves the failures better", () => {
  const change = (rate) => (1 + rate) / 2;
  expect(simulateRetest(worlds(20)["all 0.5"], 4, 100, { change }).calledBetter).toBeGreaterThan(0.8);
});
