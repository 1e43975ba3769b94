import type { Command } from "commander";
import pMap from "p-map";
import { compareVariation } from "../../../core/analysis/variation.ts";
import { sum } from "../../../core/protocol/figures.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { ReportedSet } from "../../../core/protocol/report.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import { DEFAULT_SCENARIO } from "../../../sdk/wire.ts";
import { runSets, type SetToPlay } from "../../runner/run-set.ts";
import { flagsToRepeat } from "../agent/choose.ts";
import { addAgentFlags } from "../agent/flags.ts";
import { keepInstructionsOption } from "../agent/instructions.ts";
import type { Lab } from "../connect.ts";
import { connect } from "../connect.ts";
import { tellWhatIsKept } from "../cut-off.ts";
import { addDomainFlags, openDomainOf, rulesOf, rulesOption } from "../domain-flags.ts";
import { AgentError } from "../errors.ts";
import { announceJudge } from "../judge-notice.ts";
import { judgeRulesOf } from "../judge-rules.ts";
import { notice } from "../output.ts";
import { commaList, wholeNumber } from "../parse-flags.ts";
import { createSets, DEFAULT_TRIALS, type PreparedSet, resumeSets } from "../prepare-sets.ts";
import { showProgress } from "../progress.ts";
import { deliverOutage, deliverReport } from "../report/deliver.ts";
import { addReportFlags, formatOf, prepareGate } from "../report/flags.ts";
import { deliverVariation } from "../report/variation.ts";
import type { RunFlags } from "../run-flags.ts";
import { stopSignal } from "../signals.ts";
import { addFaultFlags } from "../stress-flags.ts";
import { addUserFlags } from "../user-flags.ts";
import { conditionsOf, varyToRepeat } from "../vary.ts";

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
    .option(
      "--vary <name=a,b>",
      "one set for each value of a flag of the agent or the conditions, such as persona=none,pushy; can be repeated",
      (text: string, earlier: string[] = []) => [...earlier, text],
    )
    .option("--resume <set>", "end the set's active runs unscored, and run only what is missing or unscored");
  addReportFlags(addFaultFlags(addUserFlags(addAgentFlags(addDomainFlags(command))))).action(run);
}

async function run(flags: RunFlags, command: Command): Promise<void> {
  const format = formatOf(command);
  const conditions = conditionsOf(flags, command);
  const lab = await connect(flags);
  const earlier = flags.resume === undefined ? undefined : await setsToResume(lab, flags.resume);
  await using own = await openDomainOf(flags);
  const rules = await rulesOf(flags.rules, own);
  const planned = earlier?.[0]?.trial_set ?? { trials: flags.trials ?? DEFAULT_TRIALS, rules };
  const gate = await prepareGate(lab.client, flags, planned);

  const isVaried = (earlier ?? conditions).length > 1;
  const purse = { owner: isVaried ? "The variation" : "The set", spentMicrousd: 0 };
  const shared = { lab, own, rules, signal: stopSignal(), purse };
  const sets = earlier ? await resumeSets(shared, conditions, earlier) : await createSets(shared, conditions);
  const [first] = sets as [PreparedSet];
  const resume = `tavernbench run --resume ${first.trial_set.id}${flagsToRepeat(flags)}${varyToRepeat(flags)}`;
  if (first.trial_set.user) await announceJudge(lab, first.report.judged_task_ids);
  notice(`Running ${isVaried ? sizeText(sets) : first.trial_set.id}. If this is cut off, go on with: ${resume}`);

  const reported = await play(lab, sets).catch(async (error: unknown) => {
    if (!(error instanceof TavernBenchError)) throw error;
    const ids = sets.map(({ trial_set }) => trial_set.id);
    await tellWhatIsKept(lab.client, error, ids, `What was played is kept. Go on with: ${resume}`);
    await deliverOutage(first.trial_set, error.message, format, flags, gate);
    throw error;
  });
  if (isVaried) await deliverVariation(lab, compareVariation(reported), format, flags, gate);
  else await deliverReport(lab, reported[0] as ReportedSet, format, flags, gate);

  const isComplete = reported.every(({ report }) => report.complete);
  const stopped = sets.map(({ options }) => options.configuration.brake?.reason()).find(Boolean);
  const unfinished = `The ${isVaried ? "sets are" : "set is"} incomplete. Go on with: ${resume}`;
  if (stopped) throw new AgentError(isComplete ? stopped : `${stopped}\n${unfinished}`);
  if (!isComplete) {
    notice(unfinished);
    process.exitCode = 1;
  }
}

/** Sets that were varied together are resumed together. */
async function setsToResume({ client }: Lab, id: string): Promise<ReportedSet[]> {
  const named = await client.getTrialSet(id);
  return named.trial_set.variation ? (await client.getVariation(id)).sets : [named];
}

async function play(lab: Lab, sets: PreparedSet[]): Promise<ReportedSet[]> {
  const toPlay = sets.map(({ trial_set: { id, variation }, options }) => ({ id, options, name: variation?.name }));
  const played = await runSets(lab.client, toPlay as [SetToPlay, ...SetToPlay[]], showProgress());
  return pMap(played, (set, index) => judgeRulesOf(lab, set, (sets[index] as PreparedSet).options), { concurrency: 1 });
}

function sizeText(sets: ReportedSet[]): string {
  return `${sets.length} sets, which makes ${counted(sum(sets.map(({ report }) => report.missing.length)), "run")}`;
}
