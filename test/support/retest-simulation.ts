import { difference } from "../../core/analysis/difference.ts";
import { judgeRetest, planRetest } from "../../core/analysis/retest.ts";
import { mean } from "../../core/analysis/summaries.ts";
import { tally } from "../../core/analysis/tally.ts";
import { seededRandom } from "../../core/episode/random.ts";
import { reported } from "./reports.ts";

/** A complete set whose tasks a simulation replaces, since a whole report is slow to build. */
const BLANK = reported(["P"]);

/**
 * Plays a set on tasks with these true pass rates, and retests it with an agent whose rates `change` gives. Returns how
 * often the retest says "better", and how often a rerun of the failures against their first results would.
 */
export function simulateRetest(rates, trials, repeats, { change = (rate) => rate, mostTasks = rates.length } = {}) {
  const random = seededRandom(`retest ${rates} ${trials} ${mostTasks}`);
  function play(taskIds, count, rateOf) {
    const tasks = taskIds.map((task_id) => ({
      task_id,
      trials: Array.from({ length: count }, () => ({
        verdict: random() < rateOf(rates[task_id]) ? "passed" : "failed",
      })),
    }));
    return { trial_set: { ...BLANK.trial_set, trials: count }, report: { ...BLANK.report, tasks } };
  }

  const results = Array.from({ length: repeats }, (_, repeat) => {
    const first = play(Object.keys(rates), trials, (rate) => rate);
    const tallyOf = ({ report }, id) => tally(report.tasks.find(({ task_id }) => task_id === id).trials);
    const failed = Object.keys(rates).filter((id) => tallyOf(first, id).passed < trials);
    if (failed.length === 0) return { isBetter: false, looksBetter: false };
    const plan = planRetest(first, { taskIds: failed.slice(0, mostTasks), seed: String(repeat) });
    const played = [...plan.failed_task_ids, ...plan.passed_task_ids];
    const [control, changed] = [play(played, plan.trials, (rate) => rate), play(played, plan.trials, change)];
    const reruns = plan.failed_task_ids.map((id) => ({ base: tallyOf(first, id), other: tallyOf(changed, id) }));
    return {
      isBetter: judgeRetest(plan, control, changed).comparison.verdict === "better",
      looksBetter: difference(reruns).low > 0,
    };
  });
  return {
    calledBetter: mean(results.map(({ isBetter }) => Number(isBetter))),
    withNoControl: mean(results.map(({ looksBetter }) => Number(looksBetter))),
  };
}
