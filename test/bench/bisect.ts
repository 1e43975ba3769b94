// Bisects made-up runs whose fatal action is known.
import { DEFAULT_TRIALS } from "../../core/analysis/bisection.ts";
import { step, tallyBisects } from "../support/bisect-simulation.ts";

const SEEDS = 200;
const CASES = {
  "100%, then 0%, over 50 actions": { length: 50, chanceAt: step(1, 0) },
  "80%, then 0%, over 10": { length: 10, chanceAt: step(0.8, 0) },
  "80%, then 5%, over 20": { length: 20, chanceAt: step(0.8, 0.05) },
  "90% with a dip to 0%, then 0%, over 30": {
    length: 30,
    chanceAt: (at, fatal) => (at > fatal || (at > fatal - 9 && at < fatal - 4) ? 0 : 0.9),
  },
  "50%, then 0%, over 20": { length: 20, chanceAt: step(0.5, 0) },
  "30%, then 0%, over 20": { length: 20, chanceAt: step(0.3, 0) },
  "90%, then 30%, over 20": { length: 20, chanceAt: step(0.9, 0.3) },
  "An even slope from 100% to 0%, over 20": { length: 20, chanceAt: (at) => 1 - at / 20 },
  "0% throughout, over 20": { length: 20, chanceAt: () => 0 },
};

const percent = (share) => `${(100 * share).toFixed(1)}%`;
console.log(
  "| The chance of a win | Names the action | Names another | Cannot win | Forks | Every action |\n|---|---|---|---|---|---|",
);
for (const [name, setting] of Object.entries(CASES)) {
  const { right, wrong, cannotWin, forks } = tallyBisects(SEEDS, setting);
  console.log(
    `| ${name} | ${[right, wrong, cannotWin].map(percent).join(" | ")} | ${Math.round(forks)} | ${setting.length * DEFAULT_TRIALS} |`,
  );
}
