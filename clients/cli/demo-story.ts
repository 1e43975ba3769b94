import { planRetest } from "../../core/analysis/retest.ts";
import { decisiveAction } from "../../core/protocol/diagnosis.ts";
import { percent, withRange } from "../../core/protocol/figures.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { runPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import { SAMPLE_NOTICE } from "../../scenarios/tau/wire.ts";
import { Client } from "../../sdk/client.ts";
import { DEFAULT_SCENARIO, type Diagnosis } from "../../sdk/wire.ts";
import { configure } from "../agents/built-in.ts";
import { runBisection } from "../runner/run-bisection.ts";
import { createArms, runRetest } from "../runner/run-retest.ts";
import { type Progress, type RunnerOptions, runSet } from "../runner/run-set.ts";
import { bisectionText } from "./bisection-text.ts";
import { diagnosisText } from "./diagnosis-text.ts";
import { signInLink } from "./local/control.ts";
import type { LocalLab } from "./local/lab.ts";
import { bold, wrap } from "./output.ts";
import { showProgress } from "./progress.ts";
import { asText } from "./report/document.ts";
import { fixBlocks } from "./report/fix-blocks.ts";
import { retestDocument } from "./retest/document.ts";

const RETAIL_TRIALS = 4;
const TAVERN_TRIALS = 16;
/** The seeds are fixed so that the demo is the same for everyone. Every figure is measured as it runs. */
const FLAKY = { seed: "demo", slipRate: 0.4 };
const CONTROL = { ...FLAKY, seed: "demo again" };
const STEADIER = { ...CONTROL, slipRate: 0.03 };

/** Runs the demo: it measures an agent, lists what to fix, finds where a run was lost, and tests a change. */
export async function tellStory(lab: LocalLab, signal: AbortSignal): Promise<void> {
  const client = new Client({ host: lab.host, apiKey: lab.apiKey });
  const optionsFor = (agent: typeof FLAKY): RunnerOptions => ({
    configuration: configure("flaky", agent),
    concurrency: 8,
    timeoutMs: 60_000,
    signal,
  });
  async function played<Result>(play: (progress: Progress) => Promise<Result>): Promise<Result> {
    const result = await play(showProgress({ lines: false }));
    signal.throwIfAborted();
    return result;
  }
  async function measure(scenario_id: string, trials: number): Promise<ReportedSet> {
    const options = optionsFor(FLAKY);
    const { metadata: agent_metadata, settings } = options.configuration;
    const set = await client.createTrialSet({ label: "flaky", scenario_id, trials, agent_metadata, settings });
    const reported = await played((progress) => runSet(client, set.id, options, progress));
    const [once, always] = [reported.report.pass_hat_k[0], reported.report.pass_hat_k[RETAIL_TRIALS - 1]];
    say(
      `One try passes ${withRange(once)} of the time, and ${RETAIL_TRIALS} in a row pass ${percent(always?.value ?? null)}. Doing nothing scores ${percent(reported.report.idle_floor.value)}.`,
    );
    return reported;
  }

  say(
    `TavernBench is running at ${lab.host}, with throwaway data. The players are scripted demonstration agents, not models: they know the solution, and sometimes slip.`,
  );

  step(
    `1. How reliable is it? flaky serves a shop's customers, ${RETAIL_TRIALS} times each. This is the ${SAMPLE_NOTICE}.`,
  );
  const retail = await measure("retail", RETAIL_TRIALS);
  console.log(`\n${asText(fixBlocks(retail, new Map()))}`);

  const { runId, diagnosis: failure } = await lostForGood(client, retail);
  step(`2. Why did one of them fail? This is ${runId}.`);
  console.log(`\n${diagnosisText(failure, 2)}`);

  step("3. Where was it lost? bisect forks that run at several actions, and lets the agent play on.");
  const { run } = await client.getRun(runId);
  const { bisection } = await played((progress) => runBisection(client, run, optionsFor(CONTROL), progress));
  if (bisection) console.log(`\n${bisectionText(bisection)}`);

  step("4. Does a change help? retest plays the failed tasks with and without it. A lower slip rate stands in for it.");
  const plan = planRetest(retail, { seed: FLAKY.seed });
  const arms = { control: { options: optionsFor(CONTROL) }, changed: { options: optionsFor(STEADIER) } };
  const ids = await createArms(client, retail.trial_set, plan, arms);
  console.log(`\n${asText(retestDocument(await played((progress) => runRetest(client, plan, ids, arms, progress))))}`);

  step(`5. In our own mystery, a solver proves where a run was lost. flaky plays it ${TAVERN_TRIALS} times.`);
  const lost = await lostForGood(client, await measure(DEFAULT_SCENARIO, TAVERN_TRIALS));
  console.log(`\n${diagnosisText(lost.diagnosis, 2)}`);

  say("Each of these links signs you in, once. They open the fixes of step 1, and the failed run of step 5:");
  const paths = [trialSetPath(retail.trial_set.id), runPath(lost.runId, decisiveAction(lost.diagnosis))];
  for (const path of paths) console.log(`\n  ${await signInLink(lab, path)}`);
}

/** The first of the fixes' examples that has a point of no return, since those have the most to show. */
async function lostForGood(client: Client, { report }: ReportedSet): Promise<{ runId: string; diagnosis: Diagnosis }> {
  for (const { run_id } of report.fixes?.flatMap(({ examples }) => examples) ?? []) {
    const diagnosis = await client.diagnosis(run_id);
    if (diagnosis.first_damage) return { runId: run_id, diagnosis };
  }
  throw new Error("The flaky agent never did lasting damage, so there is nothing to explain.");
}

function step(title: string): void {
  console.log(`\n\n${bold(wrap(title))}`);
}

function say(text: string): void {
  console.log(`\n${wrap(text)}`);
}
