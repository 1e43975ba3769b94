import cliProgress from "cli-progress";
import { verdictOf } from "../../protocol/outcome.ts";
import type { Progress } from "../runner/run-set.ts";

/** On standard error: a bar in a terminal, and elsewhere a line for each run, unless that is turned off. */
export function showProgress({ lines = true } = {}): Progress {
  const counts = { passed: 0, failed: 0, unscored: 0 };
  const format = "{bar} {value}/{total}  {passed} passed, {failed} failed, {unscored} unscored";
  const bar =
    process.stderr.isTTY &&
    new cliProgress.SingleBar({ format, barsize: 30, clearOnComplete: true }, cliProgress.Presets.shades_classic);
  let [done, total] = [0, 0];
  return {
    begin(count) {
      total = count;
      if (bar) bar.start(total, 0, counts);
    },
    ended(name, outcome) {
      done++;
      if (outcome) counts[verdictOf(outcome)]++;
      const result = outcome ? `${verdictOf(outcome)} (${outcome.reason})` : "taken by another runner";
      if (bar) bar.update(done, counts);
      else if (lines) console.error(`[${done}/${total}] ${name}: ${result}`);
    },
    finish() {
      if (bar) bar.stop();
    },
  };
}
