import type { RetestPlan } from "../../../core/analysis/retest.ts";
import { costText } from "../../../core/protocol/figures.ts";
import type { Report, Usage } from "../../../core/protocol/report.ts";
import type { Budget } from "../../../core/protocol/trial-set.ts";
import { sumTokens, totalUsage } from "../../../core/protocol/usage.ts";
import { counted } from "../../../core/protocol/wording.ts";

export interface Forecast {
  runs: number;
  /** What those runs would use at the retested set's mean for a run, its customer and judge included. */
  likely_usage: Usage;
}

export function plannedRuns({ failed_task_ids, passed_task_ids, trials }: RetestPlan): number {
  return 2 * (failed_task_ids.length + passed_task_ids.length) * trials;
}

export function forecast({ effort, scored }: Report, runs: number): Forecast {
  const { agent, user, judge } = effort;
  // The customer's share alone would pass for the whole cost.
  const isKnown = agent.cost_microusd !== null || sumTokens(agent) !== null;
  const used = totalUsage(isKnown ? [agent, user, judge] : []);
  const scaled = (count: number | null) => (count === null ? null : Math.round((count * runs) / scored));
  return {
    runs,
    likely_usage: {
      input_tokens: scaled(used.input_tokens),
      output_tokens: scaled(used.output_tokens),
      cost_microusd: scaled(used.cost_microusd),
    },
  };
}

export function forecastText(plan: RetestPlan, { runs, likely_usage }: Forecast): string {
  const { failed_task_ids, passed_task_ids, passed_tasks, trials } = plan;
  const sample = passed_task_ids.length > 0 ? ` and ${passed_task_ids.length} of the ${passed_tasks} that passed` : "";
  const left = runs < plannedRuns(plan) ? `, of which ${runs} are left` : "";
  const what = `${counted(failed_task_ids.length, "task")} that failed${sample}, with ${counted(trials, "trial")} in each of 2 arms: ${plannedRuns(plan)} runs${left}.`;
  return `The retest plays ${what} ${costSentence(likely_usage)}`;
}

/** A retest that its cap stops gives no verdict, so the builder should know before any money is spent. */
export function capWarning({ effort, scored }: Report, runs: number, budget: Budget | undefined): string {
  const agentMicrousd = ((effort.agent.cost_microusd ?? 0) * runs) / scored;
  if (agentMicrousd <= (budget?.max_cost_microusd ?? Number.POSITIVE_INFINITY)) return "";
  return " --max-cost is likely to stop it before there is a verdict. --fix plays fewer tasks.";
}

function costSentence(usage: Usage): string {
  const [cost, tokens] = [costText(usage), sumTokens(usage)];
  if (cost !== null) return `At the set's own rate, that will cost about ${cost}.`;
  if (tokens === null) return "The cost is unknown, since the set's agent reported no usage.";
  return `At the set's own rate, that will take about ${tokens.toLocaleString("en")} tokens, whose cost is unknown.`;
}
