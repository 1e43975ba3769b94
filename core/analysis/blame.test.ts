import { expect, it } from "vitest";
import { reported, summary } from "../../test/support/reports.ts";
import { NO_USAGE } from "../protocol/usage.ts";
import { reportedOwner } from "./blame.ts";

it.each([
  ["user", 0.5, "user"],
  ["user", 0.49, "unclear"],
  ["agent", null, "unclear"],
  [null, null, "unclear"],
])("counts the owner %s at confidence %s as %s", (owner, confidence, counted) => {
  expect(reportedOwner(owner, confidence)).toBe(counted);
});

it("counts only failed runs, and lists a reading that names another action or owner", () => {
  const rules = { code: "a", owner: "agent", action_sequence: 3 };
  const read = (cause) => ({ rules, readings: [{ model: "m", cause, usage: NO_USAGE }] });
  const extraRuns = [
    summary("0", 0, "F", { owner: "task", decided_by: "model", read: read({ ...rules, owner: "task" }) }),
    summary("0", 1, "F", { owner: "agent", read: read({ ...rules, code: "b" }) }),
    summary("0", 2, "F", { read: read(null) }),
  ];
  expect(reported(["---PU"], { extraRuns }).report).toMatchObject({
    owners: { agent: 1, user: 0, task: 1, infrastructure: 0, unclear: 1 },
    decided_by: { rules: 2, model: 1, person: 0 },
    readers: [{ model: "m", run_ids: extraRuns.map(({ run_id }) => run_id) }],
    disagreements: [{ trial: 0, rules, reading: { owner: "task" }, decided_by: "model" }],
  });
});
