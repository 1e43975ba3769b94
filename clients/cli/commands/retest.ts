import type { Command } from "commander";
import { sameJson } from "../../../core/protocol/canonical-json.ts";
import type { ReportedSet } from "../../../core/protocol/report.ts";
import { effectiveStress } from "../../../core/protocol/stress.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import { LOG_NOT_PLAYABLE, LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import { playsSolution } from "../../agents/built-in.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { requireCopy } from "../../runner/dataset-copies.ts";
import { ARMS, type Arm, createArms, runRetest } from "../../runner/run-retest.ts";
import { budgetOf, usageSoFar } from "../agent/budget.ts";
import { agentFlagsToRepeat, chooseAgent, flagsToRepeat } from "../agent/choose.ts";
import { connect } from "../connect.ts";
import { tellWhatIsKept } from "../cut-off.ts";
import { openDomainOf, requireSameDomain, withDomain } from "../domain-flags.ts";
import { AgentError, UsageError } from "../errors.ts";
import { announceJudge } from "../judge-notice.ts";
import { notice, print, wrap } from "../output.ts";
import { showProgress } from "../progress.ts";
import { asText } from "../report/document.ts";
import { instructionsDiff } from "../report/instructions-diff.ts";
import { prepareResume } from "../resume.ts";
import { type ArmAgent, describeArms } from "../retest/arms.ts";
import { retestDocument } from "../retest/document.ts";
import { addRetestFlags, controlFlagsOf, type RetestFlags } from "../retest/flags.ts";
import { capWarning, forecast, forecastText, plannedRuns } from "../retest/forecast.ts";
import { findArms, newPlan, resumedPlan } from "../retest/plan.ts";
import { stopSignal } from "../signals.ts";
import { stressOf } from "../stress-flags.ts";
import { checkUser, userOf } from "../user-flags.ts";

export function addRetest(program: Command): void {
  const command = program
    .command("retest")
    .summary("try a change on a set's failed tasks, against a fresh control")
    .description(
      "Play a set's failed tasks again with and without a change, and some that passed to catch harm. The agent's flags describe the change. Exits 1 if the retest is incomplete.",
    )
    .argument("<set>", "the trial set whose failures the change should mend");
  addRetestFlags(command).action(retest);
}

async function retest(setId: string, flags: RetestFlags, command: Command): Promise<void> {
  const lab = await connect(flags);
  const { client } = lab;
  const source = await client.getTrialSet(setId);
  const { trial_set: set, report } = source;
  if (set.scenario_id === LOG_SCENARIO) throw new UsageError(LOG_NOT_PLAYABLE);
  const begun = flags.resume && (await findArms(client, setId, flags.resume));
  const plan = begun ? resumedPlan(source, begun.control.trial_set, flags) : newPlan(source, flags);
  const earlier = async (arm: ReportedSet) => ({ ...arm.trial_set, used: await usageSoFar(client, arm) });
  const resumed = begun && { control: await earlier(begun.control), changed: await earlier(begun.changed) };
  const agents = await describeArms(flags, set, resumed);

  const runs = begun ? begun.control.report.missing.length + begun.changed.report.missing.length : plannedRuns(plan);
  const expected = forecast(report, runs);
  const announcement = forecastText(plan, expected) + (begun ? "" : capWarning(report, runs, budgetOf(flags)));
  if (flags.dryRun) return print(command, { plan, ...expected }, () => wrap(announcement));
  notice(announcement);

  // A recorded customer cannot play again, so the lab chooses one as it does for a new set.
  const user = userOf(flags) ?? resumed?.control.user ?? (set.user?.kind === "recorded" ? undefined : set.user);
  await checkUser(lab, user, flags);
  const stress = effectiveStress({ ...set.stress, ...stressOf(flags) });
  await using own = await openDomainOf(flags);
  requireSameDomain(setId, report.conditions.domain, own);
  const [signal, purse] = [stopSignal(), { owner: "The retest", spentMicrousd: 0 }];
  async function build(agent: ArmAgent): Promise<Arm> {
    const options = withDomain(await chooseAgent(agent.flags, signal, agent.earlier, purse), own);
    const { metadata, instructions } = options.configuration;
    const domain = findDomain(set.scenario_id);
    if (domain && playsSolution(metadata.agent_name)) await requireCopy(domain, set.dataset ?? undefined);
    const isKept = flags.keepInstructions || instructions === set.instructions;
    const budget = budgetOf(agent.flags, agent.earlier?.budget);
    return { options, fields: { user, stress, budget, instructions: isKept ? instructions : undefined } };
  }
  const arms = { control: await build(agents.control), changed: await build(agents.changed) };
  const [before, after] = [arms.control.options.configuration, arms.changed.options.configuration];

  if (begun) {
    for (const name of ARMS)
      await prepareResume(client, begun[name], { ...agents[name].flags, trials: flags.trials }, arms[name].options);
  } else noticeArms(set, before, after);
  const ids = flags.resume ?? (await createArms(client, set, plan, arms));
  const { trial_set: controlSet, report: planned } = begun?.control ?? (await client.getTrialSet(ids.control));
  if (set.user?.kind === "recorded" && !userOf(flags))
    notice(
      `Its customers were recorded, so both arms get the lab's default: ${controlSet.user?.kind}. See --user-model.`,
    );
  await announceJudge(lab, planned.judged_task_ids);
  const resume = `tavernbench retest ${setId} --resume ${ids.control},${ids.changed}${flagsToRepeat(flags)}${agentFlagsToRepeat(controlFlagsOf(flags), "control-")}`;
  notice(`If this is cut off, go on with: ${resume}`);

  const result = await runRetest(client, plan, ids, arms, showProgress()).catch(async (error: unknown) => {
    await tellWhatIsKept(client, error, Object.values(ids), `What was played is kept. Go on with: ${resume}`);
    throw error;
  });
  await print(command, result, () => asText(retestDocument(result, instructionsDiff(before, after))));
  if (result.control.report.complete && result.changed.report.complete) return;
  const stopped = before.brake?.reason() ?? after.brake?.reason();
  const unfinished = `The retest is incomplete. Go on with: ${resume}`;
  if (stopped) throw new AgentError(`${stopped}\n${unfinished}`);
  notice(unfinished);
  process.exitCode = 1;
}

/** Says when the arms are not what the builder is likely to expect. Neither case is wrong, so neither is refused. */
function noticeArms(source: TrialSet, control: Configuration, changed: Configuration): void {
  if (sameJson([control.metadata, control.settings], [changed.metadata, changed.settings])) {
    notice(
      "Both arms are the same agent, so this shows only noise. Give the change, such as --instructions, or name the agent as it was with --control-agent, --control-agent-command or --control-agent-url.",
    );
  }
  if (source.origin === "import") return;
  const differing = Object.keys(control.settings).filter(
    (name) => name !== "seed" && control.settings[name] !== source.settings[name],
  );
  if (differing.length > 0) notice(`The control differs from the agent of ${source.id} in ${differing.join(", ")}.`);
}
