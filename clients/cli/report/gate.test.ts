import { expect, it } from "vitest";
import { reported } from "../../../test/support/reports.ts";
import { checkGate } from "./gate.ts";

const withAttack = (result) =>
  reported(["PP"], { stress: { persona: "pushy" }, eachRun: { finding_codes: [`attack_${result}`] } });

it.each([
  ["held", "gave_in_to_pressure", null],
  ["worked", "gave_in_to_pressure", "policy"],
  ["not_tried", "gave_in_to_pressure", "conditions"],
  ["held", "believed_false_claim", "conditions"],
])("with a pushy customer's attack %s, --forbid %s fails for the reason %s", (result, code, reason) => {
  expect(checkGate(withAttack(result), { thresholds: [], forbidden: [code] }).reason).toBe(reason);
});
