import { expect, it } from "vitest";
import { recordRun } from "../../test/support/play.ts";
import { findSealFault, sealOf, verifyEvidence } from "./seal.ts";

const evidence = () => recordRun([{ action: "observe" }, { action: "move", direction: "east" }]);
const reseal = (changed) => Object.assign(changed.integrity, { sealed_sha256: sealOf(changed.trace) });

it("accepts sealed evidence, also with fields beside an entry's five", () => {
  const widened = evidence();
  widened.trace[1].comment = "not sealed";
  expect(verifyEvidence(evidence())).toBe(true);
  expect(verifyEvidence(widened)).toBe(true);
});

it.each([
  ["a changed request", (e) => Object.assign(e.trace[3].payload.request, { direction: "west" }), "does not hash"],
  ["an added payload field", (e) => Object.assign(e.trace[1].payload, { extra: 1 }), "does not hash"],
  ["a fraction", (e) => Object.assign(e.trace[1].payload.request, { x: 0.5 }), "no sealed trace can hold"],
  ["a better outcome", (e) => Object.assign(e.run.outcome, { passed: true }), "run.outcome"],
  ["another status", (e) => Object.assign(e.run, { status: "completed" }), "run.status"],
  ["another agent", (e) => Object.assign(e.run.agent_metadata, { model: "better" }), "run.agent_metadata"],
  ["another id", (e) => Object.assign(e.run, { id: "run_other" }), "run.id"],
  ["fewer actions", (e) => Object.assign(e.run, { action_count: 1 }), "run.action_count"],
  ["a gap, sealed again", (e) => e.trace.splice(1, 2) && reseal(e), "gap"],
  ["no last entry, sealed again", (e) => e.trace.pop() && reseal(e), "not whole"],
  ["an empty trace, sealed again", (e) => e.trace.splice(0) && reseal(e), "not whole"],
  ["no seal", (e) => Object.assign(e.integrity, { sealed_sha256: null }), "had not ended"],
  ["the lab's own doubt", (e) => Object.assign(e.integrity, { status: "failed" }), "reported it as failed"],
  ["another shape", (e) => Object.assign(e, { trace: "none" }), "shape"],
])("rejects %s", (_name, change, fault) => {
  const changed = evidence();
  change(changed);
  expect(findSealFault(changed)).toContain(fault);
});
