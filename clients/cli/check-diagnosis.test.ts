import { expect, it } from "vitest";
import { decideCause } from "../../core/diagnosis/decide.ts";
import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { BYE, calls, hears, says, serviceRun } from "../../test/support/service.ts";
import { checkDiagnosis } from "./check-diagnosis.ts";

const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" });
const RULES = [{ code: "was_rude", policy: "Be polite.", judge: true }];

/** Returns a failed run's diagnosis as a file holds it, and the check of that file. */
function exported(reviewsOf = () => ({}), rules = undefined) {
  const played = serviceRun("retail", 0, { rules }).play(hears("Cancel it."), CANCEL, says("Done."), BYE);
  const [{ trace, scenario }, { run }] = [played, played.view()];
  const byRules = diagnose(run, trace, scenario);
  const inFile = JSON.parse(JSON.stringify(decideCause(byRules, { readings: [], ...reviewsOf(byRules.cause) })));
  return { inFile, check: (diagnosis = inFile) => checkDiagnosis(diagnosis, { run, trace }, scenario) };
}

it.each([
  ["summary", (diagnosis) => (diagnosis.summary = "It did well.")],
  ["cause", (diagnosis) => (diagnosis.cause.owner = "user")],
  ["findings", (diagnosis) => diagnosis.findings.pop()],
  ["differences", (diagnosis) => delete diagnosis.differences],
  ["decided_by", (diagnosis) => (diagnosis.decided_by = "person")],
  ["verdict", (diagnosis) => (diagnosis.verdict = "splendid")],
])("names an edit to %s", (field, edit) => {
  const { inFile, check } = exported();
  expect(check().status).toBe("verified");
  edit(inFile);
  expect(check()).toEqual({ status: "differs", reason: expect.stringContaining(field) });
});

it.each([null, "text", { engine_version: "1" }])("cannot check %j", (diagnosis) => {
  expect(exported().check(diagnosis).status).toBe("unchecked");
});

const usage = { input_tokens: 1, output_tokens: 1, cost_microusd: null };
const byModel = (cause, code) => ({ ...cause, code, basis: "model", action_sequence: 3, confidence: 0.99 });

it.each([
  {
    part: "a person's label",
    reviewsOf: (cause) => ({
      label: {
        cause: { ...cause, owner: "user", details: { labelled: true } },
        confirms: false,
        note: null,
        author: "owner",
        created_at: "2026-01-01T00:00:00.000000Z",
      },
    }),
  },
  {
    part: "a model's reading",
    reviewsOf: (cause) => ({
      readings: [{ model: "m", candidates: [byModel(cause, "invented")], dropped: [], usage }],
    }),
  },
  {
    part: "the judged rules",
    rules: RULES,
    reviewsOf: (cause) => ({
      judgedRules: {
        findings: [byModel(cause, "was_rude")],
        checks: [{ name: "was_rude", counts: false, status: "failed", message: "Curt.", rule: true }],
      },
    }),
  },
])("leaves $part unchecked, and still compares the rest", ({ part, reviewsOf, rules }) => {
  const { inFile, check } = exported(reviewsOf, rules);
  expect(check()).toEqual({ status: "unchecked", reason: expect.stringContaining(part) });
  expect(check({ ...inFile, first_damage: null }).status).toBe("differs");
});
