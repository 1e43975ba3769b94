import { simulateVariation, worlds } from "../support/simulation.ts";

// Prints the table on variations in docs/statistics.md.

const REPEATS = 1000;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log("| Tasks | Trials | Conditions | False alarms with no allowance | False alarms |");
console.log("|---|---|---|---|---|");
for (const [tasks, trials, conditions] of [
  [1, 40, 4],
  [10, 4, 4],
  [10, 8, 12],
  [50, 4, 4],
]) {
  const cells = Object.values(worlds(tasks)).map((rates) => simulateVariation(rates, trials, conditions, REPEATS));
  const worst = (figure) => percent(Math.max(...cells.map((cell) => cell[figure])));
  console.log(`| ${[tasks, trials, conditions, worst("withNoAllowance"), worst("calledDifferent")].join(" | ")} |`);
}
