import { planOfArm, planRetest, type RetestPlan } from "../../../core/analysis/retest.ts";
import { sameJson } from "../../../core/protocol/canonical-json.ts";
import type { ReportedSet } from "../../../core/protocol/report.ts";
import { ARM_SETTING, RETEST_SETTING, type TrialSet } from "../../../core/protocol/trial-set.ts";
import type { Client } from "../../../sdk/client.ts";
import { ARMS, type Arms } from "../../runner/run-retest.ts";
import { UsageError } from "../errors.ts";
import type { RetestFlags } from "./flags.ts";

export function newPlan(source: ReportedSet, { fix, sample, trials, seed }: RetestFlags): RetestPlan {
  const { id } = source.trial_set;
  const { fixes = [], passed, scored } = source.report;
  if (passed === scored) throw new UsageError(`${id} has no failed run, so there is nothing to retest.`);
  const taskIds = fix === undefined ? undefined : fixes[fix - 1]?.task_ids;
  if (fix !== undefined && !taskIds)
    throw new UsageError(`${id} has no fix ${fix}. Its report lists ${fixes.length}: see tavernbench report ${id}.`);
  return planRetest(source, { taskIds, sampleSize: sample, trials, seed });
}

/** The plan of a retest that has begun. Flags that would choose other tasks are refused, and not passed over. */
export function resumedPlan(source: ReportedSet, arm: TrialSet, flags: RetestFlags): RetestPlan {
  const plan = planOfArm(source.report, arm);
  if ((flags.fix ?? flags.sample) === undefined) return plan;
  const asked = newPlan(source, flags);
  const isOtherFix =
    flags.fix !== undefined && !sameJson(asked.failed_task_ids.toSorted(), plan.failed_task_ids.toSorted());
  const isOtherSample = flags.sample !== undefined && asked.passed_task_ids.length !== plan.passed_task_ids.length;
  if (isOtherFix || isOtherSample)
    throw new UsageError(
      `That retest began with other tasks. Leave out ${isOtherFix ? "--fix" : "--sample"}, or start a new one.`,
    );
  return plan;
}

export async function findArms(client: Client, setId: string, ids: Arms<string>): Promise<Arms<ReportedSet>> {
  const arms = { control: await client.getTrialSet(ids.control), changed: await client.getTrialSet(ids.changed) };
  const [control, changed] = [arms.control.trial_set, arms.changed.trial_set];
  const isArm = (name: (typeof ARMS)[number]) => {
    const { settings, task_ids } = arms[name].trial_set;
    // The arms of an earlier release do not say which they are, but the control was always made first.
    const isInPlace = settings[ARM_SETTING] ? settings[ARM_SETTING] === name : control.created_at < changed.created_at;
    return settings[RETEST_SETTING] === setId && isInPlace && sameJson(task_ids, control.task_ids);
  };
  if (ARMS.every(isArm)) return arms;
  throw new UsageError(`Those are not the control and the changed set of a retest of ${setId}, in that order.`);
}
