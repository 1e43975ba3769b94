import { expect, it } from "vitest";
import { reported, summary } from "../../test/support/reports.ts";
import { sharesText, steadinessText } from "../protocol/fix-wording.ts";

const failure = (task, trial, title, more = {}) =>
  summary(task, trial, "F", {
    fix: { title, owner: "agent", policy: null, message: "It failed.", quote: null, has_other_fault: false, ...more },
  });
const reportOf = (grid, ...extraRuns) => reported(grid, { extraRuns }).report;

it("counts a gain only for runs with no other fault, and puts the largest first", () => {
  const { fixes } = reportOf(
    ["---P", "--PP"],
    failure("0", 0, "Cancels", { has_other_fault: true }),
    failure("0", 1, "Cancels", { has_other_fault: true }),
    failure("1", 0, "Cancels", { policy: "Never cancel." }),
    failure("0", 2, "Transfers"),
    failure("1", 1, "Transfers"),
  );
  expect(fixes).toMatchObject([
    { title: "Transfers", max_gain: 2 / 8, task_ids: ["0", "1"], policy: null },
    { title: "Cancels", max_gain: 1 / 8, run_ids: { length: 3 }, policy: "Never cancel." },
  ]);
});

it("quotes the sentence of the policy that its first example broke", () => {
  const { fixes } = reportOf(
    ["-", "-"],
    failure("0", 0, "Charges", { policy: "Silver members get one bag." }),
    failure("1", 0, "Charges", { policy: "Gold members get two bags.", quote: "You get no bag." }),
  );
  expect(fixes).toMatchObject([{ policy: "Gold members get two bags.", examples: [{ quote: "You get no bag." }, {}] }]);
});

it("promises exactly the rise in pass^1 when tasks have different numbers of scored trials", () => {
  const before = reportOf(["-PUU", "FPPP"], failure("0", 0, "Cancels"));
  const after = reportOf(["PPUU", "FPPP"]);
  expect(before.fixes[0].max_gain).toBeCloseTo(after.pass_hat_k[0].value - before.pass_hat_k[0].value);
});

it("keeps the customer's, the task's and the unexplained failures apart from the agent's", () => {
  const report = reportOf(
    ["---F", "-PPP"],
    failure("0", 0, "Leaves", { owner: "user" }),
    failure("0", 1, "Leaves", { owner: "user" }),
    failure("0", 2, "Expects too much", { owner: "task" }),
    failure("1", 0, "Cancels", { has_other_fault: true }),
  );
  expect(report.fixes.map(({ owner, max_gain }) => `${owner} ${max_gain}`)).toEqual(["agent 0", "user 0", "task 0"]);
  expect(sharesText(report)).toBe(
    "5 failures: 1 the agent's, 2 the customer's, 1 the task's, 1 with too little evidence to say what to change.",
  );
  expect(steadinessText(report)).toBe("Failing every time: task 0. Failing only sometimes: task 1.");
});

it("takes one example from each task, and prefers a whole statement", () => {
  const { fixes } = reportOf(
    ["--", "-P"],
    failure("0", 0, "Cancels", { quote: "Your trip:" }),
    failure("0", 1, "Cancels", { quote: "Shall I?" }),
    failure("1", 0, "Cancels", { quote: "You may cancel." }),
  );
  expect(fixes[0].examples.map(({ quote }) => quote)).toEqual(["You may cancel.", "Your trip:"]);
});
