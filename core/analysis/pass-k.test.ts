import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SIZES, simulateCoverage } from "../../test/support/simulation.ts";
import { clopperPearson, passAtK, passHatK } from "./pass-k.ts";

function choose(n, k) {
  let result = 1n;
  for (let index = 0n; index < k; index++) result = (result * (BigInt(n) - index)) / (index + 1n);
  return result;
}
const exactRatio = (a, b) => Number(`${(a * 10n ** 330n) / b}e-330`);

it("agrees with exact arithmetic up to 1,000 trials", async () => {
  const cases = fc
    .integer({ min: 1, max: 1000 })
    .chain((n) => fc.tuple(fc.constant(n), fc.nat(n), fc.integer({ min: 1, max: n })));
  const agrees = ([scored, passed, k]) => {
    const exact = exactRatio(choose(passed, k), choose(scored, k));
    expect(Math.abs(passHatK([{ passed, scored }], k).value - exact)).toBeLessThanOrEqual(exact * 1e-12);
    expect(passAtK([{ passed, scored }], k).value).toBeCloseTo(
      1 - exactRatio(choose(scored - passed, k), choose(scored, k)),
      12,
    );
  };
  const examples = [[[1000, 500, 500]], [[1000, 1000, 1000]], [[1000, 999, 500]]];
  await fc.assert(fc.property(cases, agrees), { seed: 4, numRuns: 300, examples });
});

it("averages over tasks, each with its own number of trials", () => {
  expect(
    passHatK(
      [
        { passed: 3, scored: 4 },
        { passed: 2, scored: 2 },
        { passed: 1, scored: 8 },
      ],
      2,
    ).value,
  ).toBe(0.5);
});

describe("the interval", () => {
  it("is the exact binomial one for a single task's pass^1", () => {
    expect(passHatK([{ passed: 4, scored: 4 }], 1)).toEqual({
      value: 1,
      low: expect.closeTo(0.025 ** (1 / 4), 9),
      high: 1,
    });
    expect(passHatK([{ passed: 5, scored: 10 }], 1)).toEqual({
      value: 0.5,
      low: expect.closeTo(0.1871, 4),
      high: expect.closeTo(0.8129, 4),
    });
  });

  it("holds its estimate, and is never wider than Clopper-Pearson's", async () => {
    const sets = fc
      .integer({ min: 1, max: 60 })
      .chain((n) => fc.tuple(fc.constant(n), fc.array(fc.nat(n), { minLength: 1 }), fc.integer({ min: 1, max: n })));
    const sound = ([scored, passes, k]) => {
      for (const estimate of [passHatK, passAtK]) {
        const { value, low, high } = estimate(
          passes.map((passed) => ({ passed, scored })),
          k,
        );
        const reference = clopperPearson(value, passes.length * Math.floor(scored / k));
        expect(low).toBeGreaterThanOrEqual(0);
        expect(low).toBeLessThanOrEqual(value);
        expect(value).toBeLessThanOrEqual(high);
        expect(high).toBeLessThanOrEqual(1);
        expect(low).toBeLessThan(high);
        expect(high - low).toBeLessThanOrEqual(reference.high - reference.low + 1e-9);
      }
    };
    await fc.assert(fc.property(sets, sound), { seed: 5, numRuns: 1000 });
  });

  it("is much narrower than that when each task nearly always goes the same way", () => {
    const { low, high } = passHatK(
      Array.from({ length: 50 }, (_, task) => ({ passed: task % 2 ? 8 : 0, scored: 8 })),
      1,
    );
    const reference = clopperPearson(0.5, 400);
    expect((high - low) / (reference.high - reference.low)).toBeLessThan(0.3);
  });

  it.each(SIZES)("covers the truth at least 93% of the time with $tasks tasks and $trials trials", (size) => {
    expect(simulateCoverage(size, 1000).filter(({ coverage }) => coverage < 0.93)).toEqual([]);
  });
});
