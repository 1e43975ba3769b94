import { expect, it } from "vitest";
import { timestamp } from "../protocol/fields.ts";
import { judgeStudy, pickCohort } from "./study.ts";

const day = (number) => timestamp(number * 24 * 60 * 60_000);

function enrolled(id, fields = {}, runEnds = { initial: [day(2), day(2)], rerun: [day(3)] }) {
  const steps = { qualified_at: day(1), consented_at: day(1), completed_at: day(1), withdrawn_at: null };
  const answers = { found_failure: null, committed_agent: null, paid: null };
  return { record: { id, code: id, created_at: day(0), ...steps, ...answers, in_cohort: false, ...fields }, runEnds };
}

const FIVE = [..."abcde"].map((id) => enrolled(id));

it.each([
  { lacks: ["qualification"], fields: { qualified_at: null } },
  { lacks: ["consent", "completion"], fields: { consented_at: null, completed_at: null } },
  { lacks: ["1 initial run"], runEnds: { initial: [day(2)], rerun: [day(3), day(3)] } },
  { lacks: ["2 initial runs", "1 rerun"], runEnds: { initial: [], rerun: [] } },
  { lacks: [], fields: { withdrawn_at: day(4) } },
])("has no cohort, and judges no gate, while the sixth lacks $lacks or has withdrawn", ({ lacks, fields, runEnds }) => {
  const all = [...FIVE, enrolled("f", { paid: true, ...fields }, runEnds)];
  expect(pickCohort(all)).toBeNull();
  const study = judgeStudy(all, 0);
  expect(study).toMatchObject({ verdict: "collecting", gates: null, eligible: 5 });
  expect(study.participants[5].lacks).toEqual(lacks);
});

it("takes the first six to become eligible, and not the first six recorded", () => {
  const late = enrolled("late run", {}, { initial: [day(2), day(9)], rerun: [day(3)] });
  const busy = enrolled("busy", {}, { initial: [day(2), day(2), day(20)], rerun: [day(8), day(20)] });
  expect(pickCohort([late, enrolled("late mark", { completed_at: day(9) }), busy, ...FIVE])).toEqual([
    ..."abcde",
    "busy",
  ]);
});

it.each([
  ["yyyynn", "yyynnn", "ynnnnn", "proceed"],
  ["yyyy??", "yyy???", "y?????", "proceed"],
  ["yyynnn", "yyyyyy", "yyyyyy", "stop"],
  ["yyyyyy", "yynnnn", "yyyyyy", "stop"],
  ["??????", "??????", "nnnnnn", "stop"],
  ["yy?nnn", "yyyyyy", "yyyyyy", "stop"],
  ["yyy?nn", "yyyyyy", "yyyyyy", "collecting"],
  ["yyyyyy", "yyyyyy", "nnnnn?", "collecting"],
  ["??????", "??????", "??????", "collecting"],
])("judges the answers %s, %s and %s as %s, whatever a seventh says", (found, committed, paid, verdict) => {
  const answer = (text, index) => ({ y: true, n: false, "?": null })[text[index]];
  const cohort = [..."abcdef"].map((id, index) =>
    enrolled(id, {
      in_cohort: true,
      found_failure: answer(found, index),
      committed_agent: answer(committed, index),
      paid: answer(paid, index),
    }),
  );
  const study = judgeStudy([...cohort, enrolled("g", { found_failure: true, committed_agent: true, paid: true })], 0);
  expect(study.verdict).toBe(verdict);
  expect(study.participants.some(({ lacks }) => lacks.length > 0)).toBe(verdict === "collecting");
});

it("counts the days from the first consent", () => {
  const all = [enrolled("a", { consented_at: day(5) }), enrolled("b", { consented_at: day(3) })];
  expect(judgeStudy(all, Date.parse(day(4.5))).period).toEqual({ started_at: day(3), ends_at: day(33), day: 2 });
  expect(judgeStudy([enrolled("a", { consented_at: null })], 0).period).toBeNull();
});
