import { actionsOf } from "../../../core/protocol/trace.ts";
import { Verdicts } from "../../../core/protocol/user.ts";
import { argumentsOf, matchesAction } from "../../../scenarios/tau/grade.ts";
import type { EarlierMessage, RewardComponent, Task } from "../../../scenarios/tau/wire.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { checksNamed } from "./write.ts";
import { tau2Actions, tau2Assertion } from "./write-tau2-task.ts";

/** The `reward_info` of a graded run, whose whole conversation is `messages`. A check that the lab did not make is null. */
export function tau2RewardInfo(evidence: EvidenceExport, task: Task, messages: EarlierMessage[]): object {
  const calls = messages.flatMap((message) => message.calls ?? []);
  const verdict = actionsOf(evidence.trace).findLast(({ actor, response }) => actor === "judge" && response.ok);
  const [database] = checksNamed(evidence, "database");
  const assertions = pairedWith(task.assertions ?? [], checksNamed(evidence, "assertion"));
  const outputs = pairedWith(task.outputs, checksNamed(evidence, "output"));
  const verdicts = pairedWith(task.nl_assertions ?? [], Verdicts.safeParse(verdict?.request.verdicts).data ?? []);
  const actions = pairedWith(
    tau2Actions(task),
    task.actions.map((action) => ({ met: calls.some((call) => matchesAction(action, call.name, argumentsOf(call))) })),
  );

  const components: Record<RewardComponent, { met: boolean }[] | undefined> = {
    DB: database && [database],
    ENV_ASSERTION: assertions,
    ACTION: actions,
    COMMUNICATE: outputs,
    NL_ASSERTION: verdicts,
  };
  const breakdown = (task.reward_basis ?? []).flatMap((name) => {
    const checks = components[name];
    return checks ? [[name, Number(checks.every(({ met }) => met))]] : [];
  });
  return {
    reward: Number(evidence.run.outcome.passed),
    db_check: database && { db_match: database.met, db_reward: Number(database.met) },
    env_assertions: assertions?.map(({ item, met }) => ({
      env_assertion: tau2Assertion(item),
      met,
      reward: Number(met),
    })),
    action_checks: actions?.map(({ item, met }) => ({ action: item, action_match: met, action_reward: Number(met) })),
    communicate_checks: outputs?.map(({ item, met, message }) => ({ info: item, met, justification: message })),
    nl_assertions: verdicts?.map(({ item, met, reasoning }) => ({ nl_assertion: item, met, justification: reasoning })),
    reward_basis: task.reward_basis,
    reward_breakdown: Object.fromEntries(breakdown),
  };
}

/** Gives each check the item that it is about, or returns undefined unless there is a check for every item. */
function pairedWith<Item, Check>(items: Item[], checks: Check[]): (Check & { item: Item })[] | undefined {
  if (checks.length !== items.length) return undefined;
  return checks.map((check, index) => ({ ...check, item: items[index] as Item }));
}
