import { expect, it } from "vitest";
import { playOut } from "../../../test/support/local-run.ts";
import { calls, hears, says, serviceRun } from "../../../test/support/service.ts";
import { findDomain } from "../builds.ts";
import { HAND_OFF, nextAction, planFor } from "./oracle.ts";

const domain = findDomain("retail");
const [task] = domain.sample().splits.test;
const LOOKUPS = task.actions.slice(0, -1).map((step) => calls(step.name, step.arguments));
const cancel = (order_id) => calls("cancel_pending_order", { order_id, reason: "ordered by mistake" });

/** The oracle, for whom all that the run holds so far is inherited. */
function oracleInForkOf(run) {
  const inheritedCount = run.view().history.length;
  return (view) => {
    const history = view.history.map((past, index) => ({ ...past, inherited: index < inheritedCount }));
    return nextAction(domain, task, planFor(task), { ...view, history });
  };
}

it("makes a write that failed in the fork's parent", () => {
  const run = serviceRun("retail", 0, { kind: "scripted" });
  run.play(says("What is your email address?"), ...LOOKUPS, says("Shall I go ahead?"), cancel("#W0"));
  expect(playOut(run, oracleInForkOf(run)).passed).toBe(true);
});

it("does not repeat a write that the parent made without the reference's lookups", () => {
  const run = serviceRun("retail", 0).play(hears("Cancel #W2611340."), cancel("#W2611340"));
  const oracle = oracleInForkOf(run);
  const view = run.play(...LOOKUPS).view();
  // With a scripted customer the oracle would follow the script, and not the list of steps alone.
  const deterministic_inputs = { ...view.run.deterministic_inputs, user: { kind: "llm" } };
  expect(oracle({ ...view, run: { ...view.run, deterministic_inputs } })).toBe(HAND_OFF);
});
