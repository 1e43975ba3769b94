import { expect, it } from "vitest";
import { decideCause } from "./decide.ts";

const QUOTE = { source: "policy", action_sequence: null, quote: "a rule" };
const finding = (fields) => ({ code: "c", owner: "agent", message: "Rules.", basis: "rule", details: {}, ...fields });
const said = (fields) =>
  finding({ action_sequence: 2, owner: "user", message: "Model.", basis: "model", evidence: [QUOTE], ...fields });
const reading = (...candidates) => ({ model: "m", candidates, dropped: [] });

function byRules(fields = {}, verdict = "failed") {
  const cause = finding({ action_sequence: 5, confidence: 0.6, ...fields });
  const candidates = [cause, finding({ action_sequence: 7, confidence: 0.2 })];
  return { verdict, summary: cause.message, cause, candidates, findings: candidates };
}

it.each([
  { when: "it is no guess", model: { confidence: 0.5 }, rules: { confidence: 0.9 }, winner: "model" },
  { when: "it is a guess", model: { confidence: 0.49 }, winner: "rules" },
  { when: "it is a guess that only ties", model: { confidence: 0.4 }, rules: { confidence: 0.4 }, winner: "rules" },
  { when: "it agrees", model: { confidence: 0.5, action_sequence: 5, owner: "agent" }, winner: "rules" },
  { when: "it has no confidence", model: {}, rules: { confidence: undefined }, winner: "rules" },
  { when: "it has no evidence", model: { confidence: 1, evidence: [] }, winner: "rules" },
  { when: "it blames a player at no action", model: { confidence: 1, action_sequence: null }, winner: "rules" },
  { when: "the cause is proved", model: { confidence: 1 }, rules: { basis: "proved" }, winner: "rules" },
  {
    when: "the replay is not trusted",
    model: { confidence: 1 },
    rules: { code: "replay_not_trusted", confidence: 0 },
    winner: "rules",
  },
  { when: "the run is unscored", model: { confidence: 1 }, verdict: "unscored", winner: "rules" },
])("gives a model's candidate to the $winner when $when", ({ model, rules, verdict, winner }) => {
  const decided = decideCause(byRules(rules, verdict), { readings: [reading(said(model))] });
  const message = winner === "model" ? "Model." : "Rules.";
  expect(decided).toMatchObject({ decided_by: winner, summary: message, cause: { message } });
  expect(decided.candidates[0]).toBe(decided.cause);
  expect(decided.findings.at(-1).basis).toBe("model");
});

it("ranks the rules' and the models' candidates together, each action and owner once, and words a guess as one", () => {
  const readings = [
    reading(said({ confidence: 0.3 })),
    reading(
      said({ action_sequence: 5, owner: "agent", confidence: 0.5 }),
      said({ action_sequence: 4, confidence: 0.1 }),
    ),
  ];
  expect(decideCause(byRules(), { readings }).candidates).toMatchObject([
    { action_sequence: 5, basis: "rule" },
    { action_sequence: 2, message: expect.stringMatching(/guess.*model/) },
    { action_sequence: 7 },
  ]);
});

it("leaves the rules' candidates the chance that a model's choice does not take", () => {
  const decided = decideCause(byRules(), { readings: [reading(said({ confidence: 0.55 }))] });
  expect(decided.candidates.map(({ confidence }) => confidence)).toEqual([0.55, 0.27, 0.09]);
  expect(decided.rules_candidates[0].confidence).toBe(0.6);
});

it("puts a person above a proof and a model", () => {
  const label = { cause: finding({ action_sequence: 1, owner: "task", message: "Person.", confidence: 1 }) };
  const decided = decideCause(byRules({ basis: "proved" }), { readings: [reading(said({ confidence: 1 }))], label });
  expect(decided).toMatchObject({ decided_by: "person", summary: "Person.", cause: label.cause });
  expect(decided.rules_candidates[0].basis).toBe("proved");
});

it("gives a run that passed no cause", () => {
  const passed = { verdict: "passed", summary: "Won.", cause: null, candidates: [], findings: [] };
  const decided = decideCause(passed, { readings: [reading(said({ confidence: 1 }))] });
  expect(decided).toMatchObject({ summary: "Won.", cause: null, candidates: [], findings: [{ basis: "model" }] });
});
