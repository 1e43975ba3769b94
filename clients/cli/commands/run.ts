import type { Command } from "commander";
import { sameJson } from "../../../core/protocol/canonical-json.ts";
import { BUILT_IN, isBuiltIn } from "../../../core/protocol/dataset.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { ReportedSet } from "../../../core/protocol/report.ts";
import type { TrialSetRequest } from "../../../core/protocol/trial-set.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import type { Client } from "../../../sdk/client.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import { DEFAULT_SCENARIO } from "../../../sdk/wire.ts";
import { requireCopy } from "../../runner/dataset-copies.ts";
import { endAbandonedRuns, type RunnerOptions, runSet } from "../../runner/run-set.ts";
import { budgetOf, usageSoFar } from "../agent/budget.ts";
import { chooseAgent, flagsToRepeat } from "../agent/choose.ts";
import { type AgentFlags, addAgentFlags } from "../agent/flags.ts";
import { resolveDataset } from "../choose-dataset.ts";
import { connect } from "../connect.ts";
import { AgentError, UsageError } from "../errors.ts";
import { announceJudge } from "../judge-notice.ts";
import { notice } from "../output.ts";
import { commaList, wholeNumber } from "../parse-flags.ts";
import { showProgress } from "../progress.ts";
import { deliverOutage, deliverReport } from "../report/deliver.ts";
import { addReportFlags, formatOf, prepareGate, type ReportFlags } from "../report/flags.ts";
import { stopSignal } from "../signals.ts";
import { addUserFlags, checkUser, type UserFlags, userOf } from "../user-flags.ts";

const DEFAULT_TRIALS = 8;

interface Flags extends AgentFlags, UserFlags, ReportFlags {
  scenario?: string;
  trials?: number;
  taskIds?: string[];
  dataset?: string;
  split?: string;
  maxActions?: number;
  label?: string;
  resume?: string;
}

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
    .option("--resume <set>", "end the set's active runs unscored, and run only what is missing or unscored");
  addReportFlags(addUserFlags(addAgentFlags(command))).action(run);
}

async function run(flags: Flags, command: Command): Promise<void> {
  const format = formatOf(command);
  const lab = await connect(flags);
  const { client } = lab;
  const earlier = flags.resume === undefined ? undefined : await client.getTrialSet(flags.resume);
  const gate = await prepareGate(client, flags, earlier?.trial_set.trials ?? flags.trials ?? DEFAULT_TRIALS);
  await checkUser(lab, earlier?.trial_set.user ?? userOf(flags), flags);
  const domain = findDomain(earlier?.trial_set.scenario_id ?? flags.scenario ?? DEFAULT_SCENARIO);
  if (domain && flags.dataset) flags.dataset = await resolveDataset(client, flags.dataset, domain.id);
  if (domain && ["oracle", "flaky"].includes(String(flags.agent))) await requireCopy(domain, flags.dataset);
  if (earlier?.trial_set.origin === "import")
    throw new UsageError("That set is an import. To go on, import its file again.");
  const resumed = earlier && { ...earlier.trial_set, used: await usageSoFar(client, earlier) };
  const options = await chooseAgent(flags, stopSignal(), resumed);

  const set = earlier?.trial_set ?? (await client.createTrialSet(newSet(flags, options)));
  const resume = `tavernbench run --resume ${set.id}${flagsToRepeat(flags)}`;
  if (earlier) await prepareResume(client, earlier, flags, options);
  if (domain) await announceJudge(lab, (earlier ?? (await client.getTrialSet(set.id))).report.judged_task_ids);
  notice(`Running ${set.id}. If this is cut off, go on with: ${resume}`);

  const reported = await runSet(client, set.id, options, showProgress()).catch(async (error: unknown) => {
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

function newSet(flags: Flags, { configuration }: RunnerOptions): TrialSetRequest {
  const { metadata, settings } = configuration;
  return {
    label: flags.label ?? flags.configLabel ?? metadata.model ?? settings.agent_command ?? String(metadata.agent_name),
    scenario_id: flags.scenario ?? DEFAULT_SCENARIO,
    trials: flags.trials ?? DEFAULT_TRIALS,
    task_ids: flags.taskIds,
    dataset: flags.dataset,
    split: flags.split,
    user: userOf(flags),
    max_actions: flags.maxActions,
    agent_metadata: metadata,
    settings,
    budget: budgetOf(flags),
  };
}

type FlagCheck = [flag: string, given: unknown, recorded: unknown];

/**
 * Prepares to resume a set: it refuses flags that contradict the set's configuration, carries the latest run's fields
 * over into `options`, records a changed budget, and ends abandoned runs.
 */
async function prepareResume(
  client: Client,
  { trial_set: set, report }: ReportedSet,
  flags: Flags,
  options: RunnerOptions,
): Promise<void> {
  const { metadata, settings } = options.configuration;
  const checks: FlagCheck[] = [
    ["--scenario", flags.scenario, set.scenario_id],
    ["--trials", flags.trials, set.trials],
    ["--task-ids", flags.taskIds, set.task_ids],
    ["--max-actions", flags.maxActions, set.max_actions],
    ["--label", flags.label, set.label],
    ["the user", JSON.stringify(userOf(flags)), JSON.stringify(set.user)],
    [
      "--dataset",
      flags.dataset === BUILT_IN && isBuiltIn(set.dataset) ? undefined : flags.dataset,
      report.conditions.dataset ?? "(none)",
    ],
    ["--split", flags.split, report.conditions.split ?? "(none)"],
    [
      "--agent",
      metadata.agent_name,
      set.agent_metadata.agent_name ?? set.agent_metadata.model ?? report.conditions.played_by[0],
    ],
    ["--model", metadata.model, set.agent_metadata.model],
    ["the provider", metadata.provider, set.agent_metadata.provider],
    ["--config-label", metadata.config_label, set.agent_metadata.config_label],
    // Each setting is named after its flag, so the flag can be derived for the error message.
    ...Object.entries(settings).map(
      ([name, given]): FlagCheck => [
        `--${name.replace(/_(?:seconds|module)$/, "").replaceAll("_", "-")}`,
        given,
        set.settings[name],
      ],
    ),
  ];
  for (const [flag, given, recorded] of checks) {
    if (given !== undefined && recorded !== undefined && String(given) !== String(recorded)) {
      throw new UsageError(
        `${set.id} has ${flag} ${recorded}. A set is one configuration, so start a new one to change that.`,
      );
    }
  }

  const [latest] = (await client.listRuns({ trial_set_id: set.id, limit: 1 })).runs;
  options.fields = {
    participant_code: flags.participantCode ?? latest?.participant_code,
    episode_kind: flags.episodeKind ?? latest?.episode_kind,
  };
  const budget = budgetOf(flags, set.budget);
  if (budget && !sameJson(budget, set.budget ?? null)) await client.changeTrialSet(set.id, { budget });
  await endAbandonedRuns(client, set.id);
}
