import { CHOICES, HONEST_CHOICES, simulateSelection, worlds } from "../support/simulation.ts";

// Prints the tables on chosen tasks in docs/statistics.md.

const REPEATS = 1000;
const SIZES = [20, 50].flatMap((tasks) => [1, 4].map((trials) => ({ tasks, trials })));
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log("| The second set's tasks | False alarms with no check | False alarms | No verdict |\n|---|---|---|---|");
for (const [name, choose] of Object.entries({ ...CHOICES, ...HONEST_CHOICES })) {
  const cells = SIZES.flatMap(({ tasks, trials }) =>
    Object.values(worlds(tasks)).map((rates) => simulateSelection(rates, trials, choose, REPEATS)),
  );
  const worst = (figure) => percent(Math.max(...cells.map((cell) => cell[figure])));
  const withheld = name in HONEST_CHOICES ? worst("withheld") : "";
  console.log(`| ${name} | ${worst("unchecked")} | ${worst("calledDifferent")} | ${withheld} |`);
}

console.log("\n| Tasks | Trials | Power with no check | Power |\n|---|---|---|---|");
for (const { tasks, trials } of SIZES) {
  const cell = simulateSelection(worlds(tasks)["all 0.5"], trials, HONEST_CHOICES["the first ten"], REPEATS, 0.4);
  console.log(`| ${tasks} | ${trials} | ${percent(cell.unchecked)} | ${percent(cell.calledDifferent)} |`);
}
