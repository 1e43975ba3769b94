import { SIZES, simulateComparison, simulateCoverage, simulatePower, worlds } from "../support/simulation.ts";

// Prints the first table in docs/statistics.md.

const REPEATS = 4000;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log(
  "| Tasks | Trials | Lowest coverage | Mean width | False alarms | Difference covered | Detectable | Power |",
);
console.log("|---|---|---|---|---|---|---|---|");
for (const size of [...SIZES, { tasks: 1, trials: 40 }]) {
  const cells = simulateCoverage(size, REPEATS);
  const allRates = Object.values(worlds(size.tasks));
  const same = allRates.map((rates) => simulateComparison(rates, rates, size.trials, REPEATS));
  const different = allRates.map((rates, index) =>
    simulateComparison(rates, allRates.at(index - 1), size.trials, REPEATS),
  );
  const widths = cells.map(({ meanWidth }) => meanWidth);
  const detectable = simulatePower(size, REPEATS);
  const row = [
    size.tasks,
    size.trials,
    percent(Math.min(...cells.map(({ coverage }) => coverage))),
    `${Math.min(...widths).toFixed(2)} to ${Math.max(...widths).toFixed(2)}`,
    percent(Math.max(...same.map(({ calledDifferent }) => calledDifferent))),
    percent(Math.min(...different.map(({ coverage }) => coverage))),
    detectable ? detectable.gap.toFixed(2) : "none",
    detectable ? percent(detectable.power) : "",
  ];
  console.log(`| ${row.join(" | ")} |`);
}
