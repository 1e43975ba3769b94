import { basename } from "node:path";
import type { Command } from "commander";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import { clipped, counted } from "../../../core/protocol/wording.ts";
import type { Client } from "../../../sdk/client.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import { readResults } from "../../formats/results/read.ts";
import type { Results } from "../../formats/results/results.ts";
import { type Disagreement, findDisagreements, type Regraded, readRegraded, regrade } from "../../runner/regrade.ts";
import { endAbandonedRuns, forEachConcurrently } from "../../runner/run-set.ts";
import { connect } from "../connect.ts";
import { type ImportTarget, prepareImportTarget } from "../import-plan.ts";
import { announceJudge } from "../judge-notice.ts";
import { notice, print } from "../output.ts";
import { label } from "../parse-flags.ts";
import { showProgress } from "../progress.ts";
import { reportText } from "../report/deliver.ts";
import type { Block } from "../report/document.ts";
import { stopSignal } from "../signals.ts";

const CONCURRENCY = 8;
const RESUME_HINT = "Run the same command again to go on.";

interface Flags {
  dataset?: string;
  split?: string;
  label?: string;
}

export function addImport(program: Command): void {
  program
    .command("import")
    .summary("regrade and explain a τ-bench or τ²-bench results file")
    .description(
      "Replay a results file as a trial set, with no model but a judge, where a task needs one. If it is cut off, the same command goes on.",
    )
    .argument("<file>", "from any of τ-bench's agent strategies, or τ²-bench's file or folder")
    .option("--dataset <id>", "an id, an edition's name or built-in (default: the latest that has the file's tasks)")
    .option("--split <name>", "(default: the one that has the file's tasks)")
    .option("--label <label>", "names the set (default: the file's name)", label)
    .action(importResults);
}

async function importResults(file: string, flags: Flags, command: Command): Promise<void> {
  const results = await readResults(file);
  const lab = await connect();
  const { client } = lab;
  const target = await prepareImportTarget(client, file, results, flags);
  const set = await findOrCreateSet(
    client,
    flags.label ?? clipped(basename(file), LIMITS.labelChars - 1),
    results,
    target,
  );
  notice(
    `Importing ${counted(results.runs.length, "run")} of ${target.scenario_id}, split ${target.split}, into ${set.id}.`,
  );

  await endAbandonedRuns(client, set.id);
  const { tasks, judged_task_ids } = (await client.getTrialSet(set.id)).report;
  await announceJudge(lab, judged_task_ids);
  // In telecom, the set knows a task by its position, and not by the file's id.
  const slotsOf = new Map(taskIdsOf(results.runs).map((id, index) => [id, tasks[index]?.trials]));
  const regraded = new Map<Results["runs"][number], Regraded>();
  const [signal, progress] = [stopSignal(), showProgress()];
  await forEachConcurrently(results.runs, { concurrency: CONCURRENCY, signal }, progress, async (run) => {
    const slot = slotsOf.get(run.task_id)?.[run.trial];
    const done =
      slot?.run_id && slot.verdict !== "unscored"
        ? await readRegraded(client, slot.run_id)
        : await regrade(client, set.id, run);
    regraded.set(run, done);
    progress.ended(`task ${run.task_id}, trial ${run.recorded_trial}`, done.outcome);
  }).catch((error: unknown) => {
    if (error instanceof TavernBenchError) error.message += ` What was imported is kept. ${RESUME_HINT}`;
    throw error;
  });
  if (signal.aborted) throw new TavernBenchError(`Stopped after ${counted(regraded.size, "run")}. ${RESUME_HINT}`);

  const pairs = results.runs.map((run) => [run, regraded.get(run) as Regraded] as const);
  const runs = pairs.map(([{ task_id, trial, recorded_trial, recorded_reward }, { run_id, outcome }]) => ({
    task_id,
    trial,
    run_id,
    passed: outcome.passed,
    recorded_reward,
    recorded_trial,
  }));
  const disagreements = pairs.flatMap(([run, done]) => findDisagreements(results.edition, run, done));
  const compared = runs.filter(({ passed, recorded_reward }) => passed !== null && recorded_reward !== null).length;
  const unjudged = pairs.filter(([, { outcome }]) => outcome.reason === "judge_missing").length;
  const reported = await client.getTrialSet(set.id);
  await print(command, { ...reported, runs, disagreements }, () =>
    reportText(lab, reported, disagreementBlocks(compared, unjudged, disagreements)),
  );
}

/** Returns the unfinished set of an earlier import of the same file on the same data, or else creates a new set. */
async function findOrCreateSet(
  client: Client,
  name: string,
  { runs, sha256, max_actions, model }: Results,
  target: ImportTarget,
): Promise<TrialSet> {
  for (const set of (await client.listTrialSets({ limit: LIMITS.pageSize })).trial_sets) {
    const same =
      set.origin === "import" &&
      set.settings.source_sha256 === sha256 &&
      set.scenario.build === target.scenario_build &&
      set.split === target.split &&
      set.dataset?.startsWith(target.dataset);
    if (!same) continue;
    if ((await client.getTrialSet(set.id)).report.scored < runs.length) return set;
    notice(`${set.id} has all of this file already. This makes another set.`);
    break;
  }
  return client.createTrialSet({
    ...target,
    label: name,
    origin: "import",
    user: { kind: "recorded" },
    trials: Math.max(...runs.map(({ trial }) => trial)) + 1,
    task_ids: taskIdsOf(runs),
    max_actions: Math.min(max_actions, LIMITS.actions),
    agent_metadata: { agent_name: "imported", ...(model && { model: clipped(model, LIMITS.labelChars - 1) }) },
    settings: { source_sha256: sha256 },
  });
}

/** Returns the distinct task ids in order of first appearance, which is also their order in the trial set. */
function taskIdsOf(runs: Results["runs"]): string[] {
  return [...new Set(runs.map(({ task_id }) => task_id))];
}

function disagreementBlocks(count: number, unjudged: number, disagreements: Disagreement[]): Block[] {
  const select = (isToolOutput: boolean) =>
    disagreements.filter(({ kind }) => (kind === "tool_output") === isToolOutput);
  const [outputs, others] = [select(true), select(false)];
  const rewards = others.filter(({ kind }) => kind === "reward").length;
  const where = ({ task_id, recorded_trial, source_index }: Disagreement) =>
    `task ${task_id}, trial ${recorded_trial}${source_index === undefined ? "" : `, message ${source_index}`}`;
  const items = [
    ...others.map((one) => ({
      title: `The ${one.kind} of ${where(one)}`,
      text: `Recorded: ${one.recorded}. Replayed: ${one.replayed}, in ${one.run_id}.`,
    })),
    ...[...Map.groupBy(outputs, ({ tool }) => tool)].flatMap(([tool, [first, ...rest]]) =>
      first
        ? {
            title: `${rest.length + 1} × the output of ${tool}, first in ${where(first)}`,
            text: `Recorded: …${first.recorded}… Replayed: …${first.replayed}…`,
          }
        : [],
    ),
  ];
  const summary = `${count - rewards} of ${count} rewards are as recorded, and ${counted(outputs.length, "tool output")} ${outputs.length === 1 ? "differs" : "differ"}.`;
  return [
    { heading: "Against the file" },
    { paragraph: outputs.length > 0 ? `${summary} --json lists each.` : summary },
    ...(unjudged > 0
      ? [
          {
            paragraph: `That leaves out ${counted(unjudged, "run")} that a judge has yet to score. A verdict in the file is shown, and never scored. The same command tries again.`,
          },
        ]
      : []),
    ...(items.length > 0 ? [{ items }] : []),
  ];
}
