import { leftOutSentences, range, shownKs, withTasks } from "../../../core/protocol/figures.ts";
import { logCountsText, RECORDED_CURVE_TEXT } from "../../../core/protocol/log-wording.ts";
import type { Estimate, Report } from "../../../core/protocol/report.ts";
import type { Block, Example } from "./document.ts";
import { groupsBlock } from "./document.ts";
import { gridTable } from "./grid.ts";

const MARKS = { passed: ".", failed: "F", none: "-" };

/** What a log's report has in place of scores and causes. */
export function logBlocks(report: Report, examples: ReadonlyMap<string, Example>): Block[] {
  const { recorded_pass_hat_k, tasks, findings = [] } = report;

  return [
    { paragraph: logCountsText(report) },
    ...(recorded_pass_hat_k ? recordedBlocks(recorded_pass_hat_k, tasks) : []),
    { heading: "What the transcripts show" },
    findings.length > 0
      ? groupsBlock(findings, examples)
      : {
          paragraph: "No loop, broken call or claim without a call was found. That does not show that a run went well.",
        },
  ];
}

function recordedBlocks(curve: Estimate[], tasks: Report["tasks"]): Block[] {
  const ks = shownKs(curve.length);
  const rows = curve.filter(({ k }) => ks.includes(k)).map((one) => [String(one.k), withTasks(one), range(one)]);
  return [
    { table: [["k", "The file's pass^k", "95% interval"], ...rows] },
    ...[RECORDED_CURVE_TEXT, ...leftOutSentences(curve)].map((paragraph) => ({ paragraph })),
    { heading: "The file's verdicts (. passed, F failed, - none)" },
    { table: gridTable(tasks, ({ recorded_verdict }) => MARKS[recorded_verdict ?? "none"]) },
  ];
}
