import { expect, it } from "vitest";
import { decideCause } from "./decide.ts";
import { fixOf } from "./fix.ts";

const finding = (code, action_sequence, confidence, more = {}) => ({
  code,
  owner: "agent",
  action_sequence,
  message: `It is ${code}.`,
  basis: "rule",
  confidence,
  details: {},
  ...more,
});
const LATE = finding("gave_up", 9, 0.6);
const EARLY = finding("agent_looped", 3, 0.3);

function weigh(candidates, drop, reviews = {}) {
  const byRules = { verdict: "failed", summary: "", cause: candidates[0], candidates, findings: candidates };
  const bisection = { counts: true, confidence: 0.96, message: "It stops winning.", ...drop };
  return decideCause(byRules, { readings: [], bisection, ...reviews });
}

it("raises the candidate at the drop over a likelier one elsewhere", () => {
  expect(weigh([LATE, EARLY], { action_sequence: 3 })).toMatchObject({
    cause: { code: "agent_looped", confidence: 0.72, details: { bisected: true } },
    candidates: [{ code: "agent_looped" }, { code: "gave_up", confidence: 0.04 }],
    rules_candidates: [LATE, EARLY],
  });
});

it.each([
  { when: "its candidate had little for it", candidates: [LATE, finding("cut_off", 3, 0.05)] },
  { when: "the agent and the customer are both suspected there", candidates: [EARLY, finding("user_misled", 4, 0.3)] },
  { when: "nothing tells the agent's words from the answer", candidates: [LATE] },
])("calls the cause at a sure drop a guess when $when", ({ candidates }) => {
  const { cause, summary } = weigh(candidates, { action_sequence: 3, last_action_sequence: 4, confidence: 0.99 });
  expect(cause.action_sequence).toBe(3);
  expect(cause.confidence).toBeLessThan(0.5);
  expect(summary).toMatch(/^A guess, on thin evidence: it /);
});

it("keeps the rules' fix only if it is for what the agent did after the drop", () => {
  expect(fixOf(weigh([LATE], { action_sequence: 5 }))).toMatchObject({ title: "Gives up" });
  expect(fixOf(weigh([LATE], { action_sequence: 11 }))).toBeNull();
  expect(fixOf(weigh([{ ...LATE, owner: "user" }], { action_sequence: 5 }))).toBeNull();
});

it.each([
  { when: "the cause is proved", cause: { ...LATE, basis: "proved" } },
  { when: "the replay is not trusted", cause: { ...LATE, code: "replay_not_trusted" } },
  { when: "a person chose it", cause: LATE, reviews: { label: { cause: LATE } } },
  { when: "the forks are a script's", cause: LATE, drop: { counts: false } },
  { when: "no drop is clear", cause: LATE, drop: { action_sequence: null } },
])("leaves the cause alone when $when", ({ cause, drop, reviews }) => {
  expect(weigh([cause], { action_sequence: 5, ...drop }, reviews).cause).toEqual(cause);
});
