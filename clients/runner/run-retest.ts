import { judgeRetest, type Retest, type RetestPlan } from "../../core/analysis/retest.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { ARM_SETTING, RETEST_SETTING, type TrialSet, type TrialSetRequest } from "../../core/protocol/trial-set.ts";
import { clipped } from "../../core/protocol/wording.ts";
import type { Client } from "../../sdk/client.ts";
import { type Progress, type RunnerOptions, runSets } from "./run-set.ts";

export const ARMS = ["control", "changed"] as const;
export type Arms<Value> = Record<(typeof ARMS)[number], Value>;

export interface Arm {
  options: RunnerOptions;
  /** What the arm's set has that it does not take from the retested set or from its agent. */
  fields?: Pick<TrialSetRequest, "user" | "stress" | "budget" | "instructions">;
}

/** Creates a retest's two sets, which differ only in their agents, and returns their ids. */
export async function createArms(
  client: Client,
  source: TrialSet,
  plan: RetestPlan,
  arms: Arms<Arm>,
): Promise<Arms<string>> {
  const chosen = new Set([...plan.failed_task_ids, ...plan.passed_task_ids]);
  async function create(name: keyof typeof arms): Promise<string> {
    const { options, fields } = arms[name];
    const { metadata, settings } = options.configuration;
    const set = await client.createTrialSet({
      label: `${clipped(source.label, LIMITS.labelChars - 20)}, ${name}`,
      scenario_id: source.scenario_id,
      dataset: source.dataset,
      split: source.split,
      user: source.user,
      rules: source.rules,
      stress: source.stress,
      // An import's limit was chosen to fit its recorded runs, and is no limit that an agent was given.
      max_actions: source.origin === "import" ? undefined : source.max_actions,
      task_ids: source.task_ids.filter((id) => chosen.has(id)),
      trials: plan.trials,
      agent_metadata: metadata,
      settings: { ...settings, [RETEST_SETTING]: source.id, [ARM_SETTING]: name },
      ...fields,
    });
    return set.id;
  }
  return { control: await create("control"), changed: await create("changed") };
}

/** Plays whatever the two arms still lack, in turns, and judges the change. */
export async function runRetest(
  client: Client,
  plan: RetestPlan,
  ids: Arms<string>,
  arms: Arms<Arm>,
  progress: Progress,
): Promise<Retest> {
  const toPlay = (name: keyof typeof arms) => ({ name, id: ids[name], options: arms[name].options });
  return judgeRetest(plan, ...(await runSets(client, [toPlay("control"), toPlay("changed")], progress)));
}
