import { decisiveAction } from "../../core/protocol/diagnosis.ts";
import { percent, verdictSentence, withRange } from "../../core/protocol/figures.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { runPath } from "../../core/protocol/site-paths.ts";
import { SAMPLE_NOTICE } from "../../scenarios/tau/wire.ts";
import { Client } from "../../sdk/client.ts";
import { DEFAULT_SCENARIO } from "../../sdk/wire.ts";
import { configure } from "../agents/built-in.ts";
import { runForks } from "../runner/run-forks.ts";
import { type RunnerOptions, runSet } from "../runner/run-set.ts";
import { diagnosisText } from "./diagnosis-text.ts";
import { signInLink } from "./local/control.ts";
import type { LocalLab } from "./local/lab.ts";
import { bold, wrap } from "./output.ts";
import { showProgress } from "./progress.ts";
import { asText } from "./report/document.ts";
import { policyBlocks, setDocument } from "./report/set-document.ts";

const TRIALS = 40;
const RETAIL_TRIALS = 2;
const FORKS = 8;
/** The seeds are fixed so that the demo is the same for everyone. Every figure is measured as it runs. */
const FLAKY = { label: "flaky", seed: "demo", slipRate: 0.3 };
const STEADIER = { label: "steadier", seed: "demo again", slipRate: 0.03 };

/**
 * Runs the demo: it measures an agent, finds what breaks it, tries a fix at that action and tests whether it helped.
 */
export async function tellStory(lab: LocalLab, signal: AbortSignal): Promise<void> {
  const client = new Client({ host: lab.host, apiKey: lab.apiKey });
  const optionsFor = (agent: typeof FLAKY): RunnerOptions => ({
    configuration: configure("flaky", agent),
    concurrency: 8,
    timeoutMs: 60_000,
    signal,
  });
  const measure = async (
    agent: typeof FLAKY,
    scenario_id = DEFAULT_SCENARIO,
    trials = TRIALS,
  ): Promise<ReportedSet> => {
    const options = optionsFor(agent);
    const { metadata, settings } = options.configuration;
    const set = await client.createTrialSet({
      label: agent.label,
      scenario_id,
      trials,
      agent_metadata: metadata,
      settings,
    });
    const reported = await runSet(client, set.id, options, showProgress({ lines: false }));
    signal.throwIfAborted();
    return reported;
  };
  const passes = ({ report }: ReportedSet, k: number) => report.pass_hat_k[k - 1];

  say(
    `TavernBench is running at ${lab.host}, with throwaway data. The players are scripted demonstration agents, not models: they know the solution, and sometimes slip.`,
  );

  step(`1. How reliable is it? flaky plays missing_apprentice ${TRIALS} times over HTTP.`);
  const before = await measure(FLAKY);
  console.log(`\n${asText(setDocument(before, new Map()))}`);
  say(
    `One try passes ${percent(passes(before, 1)?.value ?? null)} of the time. Eight in a row pass ${percent(passes(before, 8)?.value ?? null)} of the time.`,
  );

  step("2. Where did each failure go wrong?");
  console.log(`\n${asText([{ items: await failures(client, before) }])}`);

  const [main] = before.report.causes;
  const [runId] = main?.run_ids ?? [];
  if (!runId) throw new Error("The flaky agent never failed, so there is nothing to explain.");
  const diagnosis = await client.diagnosis(runId);
  const at = decisiveAction(diagnosis) ?? 1;
  step(`3. Would a fix work? The main cause is ${main?.code}. Here it is in ${runId}:`);
  console.log(`\n${diagnosisText(diagnosis, 2)}`);
  const forks = await runForks(
    client,
    { run_id: runId, action_sequence: at },
    FORKS,
    optionsFor(STEADIER),
    showProgress({ lines: false }),
  );
  say(
    `Forked just before action ${at}, a steadier configuration won ${forks.filter(({ outcome }) => outcome.passed).length} of ${forks.length} times.`,
  );

  step(`4. Did it really help? The steadier configuration plays ${TRIALS} times from the start.`);
  const after = await measure(STEADIER);
  const rows = [before, after].map((set) => [
    set.trial_set.label,
    withRange(passes(set, 1)),
    withRange(passes(set, 8)),
  ]);
  console.log(`\n${asText([{ table: [["", "pass^1 (95% interval)", "pass^8"], ...rows] }])}`);
  say(verdictSentence(await client.compare(before.trial_set.id, after.trial_set.id)));

  step(`5. And in customer service? flaky plays each retail task ${RETAIL_TRIALS} times, with a scripted customer.`);
  const retail = await measure(FLAKY, "retail", RETAIL_TRIALS);
  say(
    `On the ${SAMPLE_NOTICE}: pass^1 is ${withRange(passes(retail, 1))}, and doing nothing scores ${percent(retail.report.idle_floor.value)}.`,
  );
  console.log(`\n${asText([{ items: await failures(client, retail) }, ...policyBlocks(retail.report)])}`);

  say(`This link signs you in, once, and opens the failed run of step 3 at action ${at}:`);
  console.log(`\n  ${await signInLink(lab, runPath(runId, at))}`);
}

function failures(client: Client, { report }: ReportedSet): Promise<{ title: string }[]> {
  const failed = report.tasks
    .flatMap(({ task_id, trials }) => trials.map((trial) => ({ ...trial, task_id })))
    .filter(({ verdict }) => verdict === "failed");
  return Promise.all(
    failed.map(async ({ task_id, trial, run_id }) => ({
      title: `${report.tasks.length > 1 ? `Task ${task_id}, trial` : "Trial"} ${trial}: ${(await client.diagnosis(run_id ?? "")).summary}`,
    })),
  );
}

function step(title: string): void {
  console.log(`\n\n${bold(wrap(title))}`);
}

function say(text: string): void {
  console.log(`\n${wrap(text)}`);
}
