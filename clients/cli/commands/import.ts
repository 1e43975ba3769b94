import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import type { Scenario } from "../../../core/episode/scenario.ts";
import type { Run } from "../../../core/protocol/run.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { LOG_SCENARIO, logName } from "../../../scenarios/logs/wire.ts";
import { REGISTRY } from "../../../scenarios/registry.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import { groupResults } from "../../formats/results/group.ts";
import { readPaths } from "../../formats/results/read.ts";
import { refuseFile } from "../../formats/results/refuse-file.ts";
import type { Results } from "../../formats/results/results.ts";
import { numberTrials, type RecordedRun } from "../../formats/results/trials.ts";
import { findCopy } from "../../runner/dataset-copies.ts";
import { DEFAULT_CONCURRENCY } from "../agent/flags.ts";
import { connect, type Lab } from "../connect.ts";
import { tellWhatIsKept } from "../cut-off.ts";
import { rulesOf, rulesOption } from "../domain-flags.ts";
import { sendRuns } from "../import/send.ts";
import { againstTheFile, alterations, findPatterns } from "../import/summary.ts";
import { type ImportTarget, prepareImportTarget, type TargetFlags } from "../import/target.ts";
import { findOrCreateSet } from "../import/trial-set.ts";
import { announceJudge } from "../judge-notice.ts";
import { judgeRulesOf } from "../judge-rules.ts";
import { notice, print } from "../output.ts";
import { label } from "../parse-flags.ts";
import { reportText } from "../report/deliver.ts";
import { stopSignal } from "../signals.ts";

const RESUME_HINT = "Run the same command again to go on.";

interface Flags extends TargetFlags {
  label?: string;
  rules?: string;
  asLog?: boolean;
}

export function addImport(program: Command): void {
  program
    .command("import")
    .summary("regrade and explain results files, or read logs")
    .description(
      "Replay results as a trial set, with no model but a judge, where a task needs one. Logs, and results from a domain that the lab lacks, are checked and not graded. Files of one agent make one set. If it is cut off, the same command goes on.",
    )
    .argument(
      "<files...>",
      "τ-bench's or τ²-bench's results, logs of OpenAI-style messages, or exported runs: JSON or JSON Lines, gzipped or not, or folders",
    )
    .option("--dataset <id>", "an id, an edition's name or built-in (default: the latest that has the file's tasks)")
    .option("--split <name>", "(default: the one that has the file's tasks)")
    .option("--remap-tasks", "if the task ids are shuffled, grade each run against the task that it fits")
    .option("--as-log", "read τ²-bench's results with no grade, even if the lab has their domain")
    .addOption(rulesOption("check each run against these rules, in YAML"))
    .option("--label <label>", "names the set (default: the name of the file, or of its folder)", label)
    .action(importResults);
}

async function importResults(paths: string[], flags: Flags, command: Command): Promise<void> {
  // A long import makes much short-lived garbage, for which V8 would grow its heap by over 100 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
  const rules = await rulesOf(flags.rules);
  const hasDataset = flags.dataset !== undefined;
  const groups = groupResults(
    await readPaths(paths, { open: openExported, warn: notice, hasDataset, asLog: flags.asLog }),
  );
  const lab = await connect();
  if (groups.length > 1)
    notice(`These differ in their agent, tasks or conditions, so they make ${groups.length} sets.`);
  // Every group is checked before the first is sent, so that a refusal leaves no set behind.
  const plans = [];
  for (const group of groups) {
    const target = await prepareImportTarget(lab.client, group, flags, rules);
    if (rules) target.conditions = { ...target.conditions, rules };
    plans.push({ target, results: numberTrials({ ...group, runs: target.runs }, notice) });
  }
  const signal = stopSignal();
  const imports: Imported[] = [];
  for (const { target, results } of plans) imports.push(await importSet(lab, results, target, flags.label, signal));
  const documents = imports.map(({ document }) => document);
  await print(command, documents.length === 1 ? documents[0] : { imports: documents }, async () =>
    (await Promise.all(imports.map(({ text }) => text()))).join("\n\n"),
  );
}

interface Imported {
  document: object;
  text(): Promise<string>;
}

async function importSet(
  lab: Lab,
  results: Results<RecordedRun>,
  { conditions, tasks }: ImportTarget,
  name: string | undefined,
  signal: AbortSignal,
): Promise<Imported> {
  const { client } = lab;
  const { set, isNew } = await findOrCreateSet(client, results, conditions, name);
  const isLog = set.scenario_id === LOG_SCENARIO;
  const source = isLog ? `a ${logName(set.settings)}` : `${set.scenario_id}${set.split ? `, split ${set.split},` : ""}`;
  const what = `${counted(results.runs.length, "run")} of ${source}`;
  notice(`Importing ${what} into ${set.id}${isNew ? "" : ", which an earlier import of them made"}.`);
  await announceJudge(lab, (await client.getTrialSet(set.id)).report.judged_task_ids);

  const regraded = await sendRuns(client, set.id, results, tasks, signal).catch(async (error: unknown) => {
    await tellWhatIsKept(client, error, [set.id], `What was imported is kept. ${RESUME_HINT}`);
    throw error;
  });
  if (signal.aborted) throw new TavernBenchError(`Stopped after ${counted(regraded.length, "run")}. ${RESUME_HINT}`);

  const runs = regraded.map(
    ({ recorded: { task_id, trial, recorded_trial, recorded_reward, recorded_verdict }, run_id, outcome }) => ({
      task_id,
      trial,
      run_id,
      passed: outcome.passed,
      recorded_reward,
      ...(isLog && { recorded_verdict: recorded_verdict ?? null }),
      recorded_trial,
    }),
  );
  const reported = await judgeRulesOf(lab, await client.getTrialSet(set.id), {
    concurrency: DEFAULT_CONCURRENCY,
    signal,
  });
  const disagreements = regraded.flatMap((run) => run.disagreements);
  return {
    document: { ...reported, runs, disagreements, patterns: findPatterns(regraded) },
    text: () => reportText(lab, reported, (isLog ? alterations : againstTheFile)(regraded)),
  };
}

async function openExported(run: Run, file: string): Promise<Scenario> {
  const { dataset } = run.deterministic_inputs;
  const scenario = REGISTRY.find(run, await findCopy(dataset ?? ""));
  if (scenario) return scenario;
  if (!REGISTRY.buildOf(run.scenario))
    refuseFile(file, "it was played on a build that this release lacks. Upgrade tavernbench");
  if (run.scenario.id === LOG_SCENARIO)
    refuseFile(file, `it is from a log whose data set, ${dataset}, this machine lacks. Import the log itself`);
  return refuseFile(
    file,
    `it was played on the data set ${dataset}, which this machine lacks. Add the checkout that it was played on with: tavernbench datasets add DIR`,
  );
}
