import { simulateRetest } from "../support/retest-simulation.ts";
import { worlds } from "../support/simulation.ts";

// Prints the table on retests in docs/statistics.md.

const REPEATS = 1000;
const SIZES = [
  { tasks: 10, trials: 8 },
  { tasks: 50, trials: 1 },
  { tasks: 50, trials: 4 },
  { tasks: 50, trials: 4, mostTasks: 5 },
];
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log("| Tasks | Trials | Failed tasks played | No control | No change | No net gain | Power |");
console.log("|---|---|---|---|---|---|---|");
for (const { tasks, trials, mostTasks } of SIZES) {
  const cells = Object.values(worlds(tasks)).map((rates) => simulateRetest(rates, trials, REPEATS, { mostTasks }));
  const worst = (figure) => percent(Math.max(...cells.map((cell) => cell[figure])));
  const calledBetter = (change) =>
    percent(simulateRetest(worlds(tasks)["mixed, 0 to 1"], trials, REPEATS, { mostTasks, change }).calledBetter);
  const figures = [
    worst("withNoControl"),
    worst("calledBetter"),
    calledBetter(() => 0.5),
    calledBetter((rate) => (1 + rate) / 2),
  ];
  console.log(`| ${[tasks, trials, mostTasks ?? "all", ...figures].join(" | ")} |`);
}
