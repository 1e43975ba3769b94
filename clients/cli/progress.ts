import cliProgress from "cli-progress";
import { NOT_GRADED, verdictOf } from "../../core/protocol/outcome.ts";
import { gist } from "../../core/protocol/wording.ts";
import type { Progress } from "../runner/run-set.ts";
import { notice, printable } from "./output.ts";

/**
 * Shows progress on standard error: as a bar in a terminal, and elsewhere as a line per run unless `lines` is false.
 */
export function showProgress({ lines = true } = {}): Progress {
  const counts = { passed: 0, failed: 0, unscored: 0 };
  const format = "{bar} {value}/{total}  {passed} passed, {failed} failed, {unscored} unscored";
  const bar =
    process.stderr.isTTY &&
    new cliProgress.SingleBar({ format, barsize: 30, clearOnComplete: true }, cliProgress.Presets.shades_classic);
  let [done, total] = [0, 0];
  let firstOutage: string | undefined;
  return {
    begin(count) {
      total = count;
      if (bar) bar.start(total, 0, counts);
    },
    ended(name, outcome) {
      done++;
      if (outcome) counts[verdictOf(outcome)]++;
      const detail = outcome?.detail ? ` ${gist(outcome.detail)}` : "";
      const result = outcome ? `${verdictOf(outcome)} (${outcome.reason})${detail}` : "taken by another runner";
      if (outcome?.passed === null && outcome.reason !== NOT_GRADED) firstOutage ??= `${name}: ${result}`;
      if (bar) bar.update(done, counts);
      else if (lines) console.error(printable(`[${done}/${total}] ${name}: ${result}`));
    },
    finish() {
      if (!bar) return;
      bar.stop();
      // The report counts unscored runs without saying why, so the first one's reason is shown here.
      if (firstOutage) notice(firstOutage);
    },
  };
}
