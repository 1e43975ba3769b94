import { counted } from "../../../core/protocol/wording.ts";
import { notice, printable } from "../output.ts";

const MAX_BACKLOG_CHARS = 8_000_000;

let leftOut = 0;

/**
 * Shows a run's output on standard error. While its reader is far behind, lines are counted and left out. Making the
 * agent wait instead would use up its time, and so let a slow reader change its score.
 */
export function showOutputOf(runId: string): (line: string) => void {
  return (line) => {
    if (leftOut === 0 && process.stderr.writableLength < MAX_BACKLOG_CHARS) {
      console.error(`${runId} | ${printable(line)}`);
    } else if (leftOut++ === 0) process.stderr.once("drain", reportLeftOut);
  };
}

function reportLeftOut(): void {
  notice(`Left out ${counted(leftOut, "line")} of output that came too fast. To keep it all, add 2> FILE.`);
  leftOut = 0;
}
