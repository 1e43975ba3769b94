import type { Command } from "commander";
import { sameJson } from "../../../core/protocol/canonical-json.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { TrialSetRequest } from "../../../core/protocol/trial-set.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import { OWN_SCENARIO } from "../../../scenarios/tau/wire.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import { DEFAULT_SCENARIO } from "../../../sdk/wire.ts";
import { requireCopy } from "../../runner/dataset-copies.ts";
import { type RunnerOptions, runSet } from "../../runner/run-set.ts";
import { budgetOf, usageSoFar } from "../agent/budget.ts";
import { chooseAgent, flagsToRepeat } from "../agent/choose.ts";
import { addAgentFlags } from "../agent/flags.ts";
import { keepInstructionsOption, textToKeep } from "../agent/instructions.ts";
import { resolveDataset } from "../choose-dataset.ts";
import { connect } from "../connect.ts";
import {
  addDomainFlags,
  openDomainOf,
  requireSameDomain,
  rulesOf,
  rulesOption,
  uploadDomain,
  withDomain,
} from "../domain-flags.ts";
import { AgentError, UsageError } from "../errors.ts";
import { announceJudge } from "../judge-notice.ts";
import { judgeRulesOf } from "../judge-rules.ts";
import { notice } from "../output.ts";
import { commaList, wholeNumber } from "../parse-flags.ts";
import { showProgress } from "../progress.ts";
import { deliverOutage, deliverReport } from "../report/deliver.ts";
import { addReportFlags, formatOf, prepareGate } from "../report/flags.ts";
import { prepareResume } from "../resume.ts";
import type { RunFlags } from "../run-flags.ts";
import { stopSignal } from "../signals.ts";
import { stressOf } from "../stress-flags.ts";
import { addUserFlags, checkUser, userOf } from "../user-flags.ts";

const DEFAULT_TRIALS = 8;

export function addRun(program: Command): void {
  const command = program
    .command("run")
    .summary("try an agent many times, and report how reliable it is")
    .description("Run a trial set, then print its report. Exits 1 if the set is incomplete or the gate fails.")
    .optionsGroup("The trial set:")
    .option("--scenario <id>", `missing_apprentice, retail, airline or telecom (default: ${DEFAULT_SCENARIO})`)
    .option("--trials <n>", `of each task (default: ${DEFAULT_TRIALS})`, wholeNumber(1, LIMITS.trials))
    .option("--task-ids <ids>", "separated by commas (default: all)", commaList)
    .option("--dataset <id>", "or an edition's name, tau-bench or tau2-bench (default: the built-in sample)")
    .option("--split <name>", "of that data set")
    .option("--max-actions <n>", "in one run (default: the scenario's limit)", wholeNumber(1, LIMITS.actions))
    .option("--label <label>", "names the set (default: the configuration's label, or the model's or agent's name)")
    .addOption(rulesOption("check each run against these rules (default: a domain's own rules.yaml)"))
    .addOption(keepInstructionsOption())
    .option("--resume <set>", "end the set's active runs unscored, and run only what is missing or unscored");
  addReportFlags(addUserFlags(addAgentFlags(addDomainFlags(command)))).action(run);
}

async function run(flags: RunFlags, command: Command): Promise<void> {
  const format = formatOf(command);
  const lab = await connect(flags);
  const { client } = lab;
  const earlier = flags.resume === undefined ? undefined : await client.getTrialSet(flags.resume);
  await using own = await openDomainOf(flags);
  if (earlier) requireSameDomain(earlier.trial_set.id, earlier.report.conditions.domain, own);
  const rules = await rulesOf(flags.rules, own);
  if (earlier && flags.rules !== undefined && !sameJson(rules, earlier.trial_set.rules))
    throw new UsageError(`${flags.resume} has other rules. To try these on its runs, use tavernbench check.`);
  const gate = await prepareGate(
    client,
    flags,
    earlier?.trial_set ?? { trials: flags.trials ?? DEFAULT_TRIALS, rules },
  );
  await checkUser(lab, earlier?.trial_set.user ?? userOf(flags), flags);
  const domain = findDomain(earlier?.trial_set.scenario_id ?? flags.scenario ?? DEFAULT_SCENARIO);
  if (domain && flags.dataset) flags.dataset = await resolveDataset(client, flags.dataset, domain.id);
  if (domain && ["oracle", "flaky"].includes(String(flags.agent))) await requireCopy(domain, flags.dataset);
  if (earlier?.trial_set.origin === "import")
    throw new UsageError("That set is an import. To go on, import its file again.");
  const resumed = earlier && { ...earlier.trial_set, used: await usageSoFar(client, earlier) };
  const options = withDomain(await chooseAgent(flags, stopSignal(), resumed), own);

  const ofDomain = own && !earlier && { scenario_id: OWN_SCENARIO, dataset: await uploadDomain(client, own) };
  const set = earlier?.trial_set ?? (await client.createTrialSet({ ...newSet(flags, options), ...ofDomain, rules }));
  const resume = `tavernbench run --resume ${set.id}${flagsToRepeat(flags)}`;
  if (earlier) await prepareResume(client, earlier, flags, options);
  if (domain ?? own) await announceJudge(lab, (earlier ?? (await client.getTrialSet(set.id))).report.judged_task_ids);
  notice(`Running ${set.id}. If this is cut off, go on with: ${resume}`);

  const played = runSet(client, set.id, options, showProgress()).then((all) => judgeRulesOf(lab, all, options));
  const reported = await played.catch(async (error: unknown) => {
    if (!(error instanceof TavernBenchError)) throw error;
    error.message += ` What was played is kept. Go on with: ${resume}`;
    await deliverOutage(set, error.message, format, flags, gate);
    throw error;
  });
  await deliverReport(lab, reported, format, flags, gate);
  const stopped = options.configuration.brake?.reason();
  const unfinished = `The set is incomplete. Go on with: ${resume}`;
  if (stopped) throw new AgentError(reported.report.complete ? stopped : `${stopped}\n${unfinished}`);
  if (!reported.report.complete) {
    notice(unfinished);
    process.exitCode = 1;
  }
}

function newSet(flags: RunFlags, { configuration }: RunnerOptions): TrialSetRequest {
  const { metadata, settings } = configuration;
  return {
    label:
      flags.label ??
      flags.configLabel ??
      metadata.model ??
      settings.agent_command ??
      settings.agent_url ??
      String(metadata.agent_name),
    scenario_id: flags.scenario ?? DEFAULT_SCENARIO,
    trials: flags.trials ?? DEFAULT_TRIALS,
    task_ids: flags.taskIds,
    dataset: flags.dataset,
    split: flags.split,
    user: userOf(flags),
    stress: stressOf(flags),
    max_actions: flags.maxActions,
    agent_metadata: metadata,
    settings,
    budget: budgetOf(flags),
    instructions: textToKeep(flags, configuration),
  };
}
