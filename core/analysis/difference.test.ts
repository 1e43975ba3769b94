import { expect, it } from "vitest";
import { SIZES, simulateComparison, simulatePower, worlds } from "../../test/support/simulation.ts";
import { detectableDifference, difference } from "./difference.ts";

const pair = (basePassed, otherPassed, scored) => ({
  base: { passed: basePassed, scored },
  other: { passed: otherPassed, scored },
});
const isClear = ({ low, high }) => low > 0 || high < 0;

it.each([
  [0, 4, 4, true],
  [0, 3, 4, false],
  [4, 4, 4, false],
  [28, 39, 40, true],
  [28, 32, 40, false],
])("calls %i against %i of %i clear: %s", (base, other, scored, clear) => {
  const [forward, backward] = [difference([pair(base, other, scored)]), difference([pair(other, base, scored)])];
  expect(isClear(forward)).toEqual(clear);
  expect(forward).toMatchObject({ value: expect.closeTo((other - base) / scored, 12) });
  expect(backward).toMatchObject({ low: expect.closeTo(-forward.high, 4), high: expect.closeTo(-forward.low, 4) });
});

it("does not mistake a change in the mix of tasks for a change in the agent", () => {
  const easy = { base: { passed: 90, scored: 100 }, other: { passed: 9, scored: 10 } };
  const hard = { base: { passed: 1, scored: 10 }, other: { passed: 10, scored: 100 } };
  expect(difference([easy, hard])).toMatchObject({ value: 0 });
});

it("calls two samples of one agent on one task different under 5% of the time, summed exactly", () => {
  for (const scored of [2, 4, 5, 8, 20, 40]) {
    const counts = [...Array(scored + 1).keys()];
    const clear = counts.flatMap((a) =>
      counts.filter((b) => isClear(difference([pair(a, b, scored)]))).map((b) => [a, b]),
    );
    for (const rate of [0.05, 0.1, 0.2, 0.3, 0.4, 0.5]) {
      const chance = [(1 - rate) ** scored];
      for (const count of counts) chance.push((chance[count] * (scored - count) * rate) / ((count + 1) * (1 - rate)));
      expect(clear.reduce((sum, [a, b]) => sum + chance[a] * chance[b], 0)).toBeLessThan(0.05);
    }
  }
});

it.each(SIZES)(
  "raises about 5% false alarms at most, and covers a real difference, with $tasks tasks and $trials trials",
  ({ tasks, trials }) => {
    const rates = worlds(tasks);
    for (const world of ["all 0.05", "all 0.5", "mixed, 0 to 1", "0.03 or 0.97"]) {
      expect(simulateComparison(rates[world], rates[world], trials, 500).calledDifferent).toBeLessThan(0.065);
    }
    expect(simulateComparison(rates["all 0.2"], rates["mixed, 0.6 to 1"], trials, 500).coverage).toBeGreaterThan(0.93);
  },
);

it.each([
  { tasks: 1, trials: 40 },
  { tasks: 10, trials: 8 },
])("shows its detectable difference about 4 times in 5, with $tasks tasks", (size) => {
  expect(Math.abs(simulatePower(size, 1000).power - 0.8)).toBeLessThan(0.07);
});

it("admits that tiny sets could show nothing, and that sets with no failures could hide something", () => {
  expect(detectableDifference([pair(1, 1, 2)])).toBeNull();
  expect(detectableDifference([pair(40, 40, 40)])).toBeGreaterThan(0.1);
});
