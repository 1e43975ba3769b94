import { expect, it } from "vitest";
import { simulateBisect, step, tallyBisects } from "../../test/support/bisect-simulation.ts";
import { seededRandom } from "../episode/random.ts";
import { bisectionOf } from "./bisection.ts";

it("finds a planted weakness through noise nine times in ten, with under a third of the forks", () => {
  const { right, forks } = tallyBisects(30, { length: 20, chanceAt: step(0.8, 0.05), trials: 10 });
  expect(right).toBeGreaterThanOrEqual(0.9);
  expect(forks).toBeLessThan((20 * 10) / 3);
});

it.each([1, 2, 10])("finds a sure drop with %i trials, though the diagnosis points elsewhere", (trials) => {
  expect(tallyBisects(4, { length: 50, chanceAt: step(1, 0), trials, diagnosed: 0 }).right).toBe(1);
});

it("looks past a fall that is made up later", () => {
  const chanceAt = (at) => (at > 25 || (at > 5 && at < 18) ? 0 : 1);
  const found = [0, 1, 2, 3].map((seed) => simulateBisect(seed, { length: 30, chanceAt }).action_sequence);
  expect(found).toEqual([25, 25, 25, 25]);
});

it("names no action for an agent that cannot win, once it has had every try from the start", () => {
  expect(simulateBisect(0, { length: 12, chanceAt: () => 0, trials: 6 })).toMatchObject({
    result: "cannot_win",
    action_sequence: null,
    points: expect.arrayContaining([expect.objectContaining({ action_sequence: 1, wins: 0, trials: 6 })]),
  });
});

it("names no action when the forks leave a gap", () => {
  const places = [4, 0, 0, 0, 4].map((scored, index) => ({
    action_sequence: index + 1,
    scored,
    passed: index === 0 ? 4 : 0,
  }));
  expect(bisectionOf(places, seededRandom)).toMatchObject({
    result: "unclear",
    action_sequence: null,
    points: [
      { wins: 4, trials: 4, high: 1 },
      { wins: 0, trials: 4, low: 0 },
    ],
  });
});
