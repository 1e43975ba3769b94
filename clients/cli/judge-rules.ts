import pMap from "p-map";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { counted } from "../../core/protocol/wording.ts";
import type { Lab } from "./connect.ts";
import { judgeAdvice } from "./judge-notice.ts";
import { notice } from "./output.ts";

/** Has the lab's judge decide a set's rules on each run that still waits for it, and returns the report as it then is. */
export async function judgeRulesOf(
  lab: Lab,
  reported: ReportedSet,
  { concurrency, signal }: { concurrency: number; signal: AbortSignal },
): Promise<ReportedSet> {
  const { trial_set, report } = reported;
  const isForJudge = (code: string) => trial_set.rules?.some((rule) => rule.judge && rule.code === code);
  const waiting = report.unchecked_rules?.filter(({ code }) => isForJudge(code)) ?? [];
  if (waiting.length === 0) return reported;
  const { judge } = await lab.client.listModels();
  if (!judge) {
    notice(
      `The lab has no judge, so ${waiting.map(({ code }) => code).join(" and ")} cannot be checked. ${judgeAdvice(lab)}`,
    );
    return reported;
  }
  const runIds = new Set(waiting.flatMap(({ run_ids }) => run_ids));
  notice(
    `The lab will call ${judge.id} to check ${counted(runIds.size, "run")} against ${counted(waiting.length, "rule")}.`,
  );
  await pMap(runIds, async (id) => signal.aborted || lab.client.checkRules(id), { concurrency });
  return lab.client.getTrialSet(trial_set.id);
}
