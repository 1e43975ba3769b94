import { expect, it } from "vitest";
import { place, rank } from "./ranker.ts";

const at = (action_sequence, owner, signs, more = {}) => ({ action_sequence, owner, signs, ...more });
const WEIGHTS = { strong: Math.log(4), fair: 0, "after the point of no return": -20 };
const ranked = (candidates, lostAt = null) =>
  rank(place(candidates, lostAt), WEIGHTS).map(({ action_sequence, confidence }) => [
    action_sequence,
    Number(confidence.toFixed(2)),
  ]);

it("keeps a share for none of them, pools those that agree, and counts a repeat once", () => {
  const repeat = at(2, "user", ["fair", "b"]);
  expect(
    ranked([
      at(1, "agent", ["strong", "a"]),
      repeat,
      repeat,
      at(2, "user", ["fair", "c"]),
      at(3, "task", ["fair", "d"]),
    ]),
  ).toEqual([
    [1, 0.5],
    [2, 0.25],
    [3, 0.13],
  ]);
});

it("puts nothing after the point of no return first, and leaves a proof its certainty", () => {
  expect(ranked([at(9, "agent", ["strong", "a"]), at(2, "agent", ["fair", "b"])], 5)[0]).toEqual([2, 0.5]);
  expect(ranked([at(1, "agent", ["strong", "a"]), at(4, "agent", [], { confidence: 1 })])).toEqual([
    [4, 1],
    [1, 0],
  ]);
});
