import { expect, it } from "vitest";
import { reported } from "../../test/support/reports.ts";
import { simulateVariation, worlds } from "../../test/support/simulation.ts";
import { compareSets } from "./comparison.ts";
import { compareVariation } from "./variation.ts";

const varied = (size, ...grids) =>
  grids.map((grid, position) =>
    reported(grid, { variation: { id: "v", position, size, name: `n=${position}` }, max_actions: 100 + position }),
  );

it("calls a table of conditions that change nothing different at most about 5% of the time", () => {
  const { withNoAllowance, calledDifferent } = simulateVariation(worlds(10)["all 0.5"], 8, 6, 400);
  expect(withNoAllowance).toBeGreaterThan(0.1);
  expect(calledDifferent).toBeLessThan(0.06);
});

it("allows for every planned comparison, even after sets are deleted", () => {
  const grids = [["PPPPPPPP"], ["FFFFFPPP"]];
  expect(compareSets(...varied(2, ...grids)).verdict).toBe("worse");
  expect(compareVariation(varied(2, ...grids)).comparisons[0].verdict).toBe("worse");
  expect(compareVariation(varied(12, ...grids)).comparisons[0].verdict).toBe("no_clear_difference");
});

it("lists the causes that the first set lacks, and does not warn of what was varied", () => {
  const { comparisons } = compareVariation(varied(3, ["PF"], ["GF"], ["FF"]));
  expect(comparisons).toMatchObject([
    { new_causes: [{ code: "gave_up", count: 1 }], warnings: [], conditions_match: false },
    { new_causes: [] },
  ]);
});
