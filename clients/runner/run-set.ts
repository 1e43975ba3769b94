import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { ReportedSet, Slot } from "../../core/protocol/report.ts";
import type { Outcome, StartRequest } from "../../core/protocol/run.ts";
import type { Client } from "../../sdk/client.ts";
import { TypedError } from "../../sdk/errors.ts";
import type { Configuration, Episode } from "./configuration.ts";
import { abortRun } from "./endings.ts";

export interface RunnerOptions extends Pick<Episode, "timeoutMs" | "signal"> {
  concurrency: number;
  configuration: Configuration;
  /** Fields to send when each run is started, in addition to those that it takes from the set. */
  fields?: Pick<StartRequest, "participant_code" | "episode_kind" | "user">;
}

export interface Progress {
  /** Is called once, before any run starts, with the number of runs to play. */
  begin(total: number): void;
  /** Is called as each run ends. `outcome` is null if the run was not started, as when another runner took its slot. */
  ended(name: string, outcome: Outcome | null): void;
  /** Is called once at the end, even after a failure. */
  finish(): void;
}

const POLL_MS = 250;
/** The runner stops waiting for other runners' active runs once none has been scored for this long. */
const OTHER_RUNNERS_WAIT_MS = 15_000;

/** Plays every slot of a set that has no scored run, and returns the report. The lab decides who gets a slot. */
export async function runSet(
  client: Client,
  setId: string,
  options: RunnerOptions,
  progress: Progress,
): Promise<ReportedSet> {
  const { missing } = (await client.getTrialSet(setId)).report;
  let mayHaveOtherRunners = false;
  await forEachConcurrently(missing, options, progress, async (slot) => {
    const outcome = await playSlot(client, setId, slot, options);
    mayHaveOtherRunners ||= outcome === null || outcome.passed === null;
    progress.ended(`task ${slot.task_id}, trial ${slot.trial}`, outcome);
  });
  return mayHaveOtherRunners ? whenOthersFinish(client, setId, options.signal) : client.getTrialSet(setId);
}

/** Ends the runs that a runner left active, unscored, which frees their slots. */
export async function endAbandonedRuns(client: Client, setId: string): Promise<void> {
  const active = await Array.fromAsync(client.runs({ trial_set_id: setId, status: "active" }));
  for (const { id } of active) {
    await abortRun(client, id, { reason: "infrastructure", detail: "Its runner left it active." });
  }
}

/**
 * Runs `work` on the items concurrently. After an error, an abort or the brake, nothing more is started, and work in
 * progress finishes before the first error is thrown.
 */
export async function forEachConcurrently<Item>(
  items: Item[],
  { concurrency, signal, configuration }: Pick<RunnerOptions, "concurrency" | "signal"> & Partial<RunnerOptions>,
  progress: Progress,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const brake = configuration?.brake;
  setMaxListeners(0, signal);
  const errors: unknown[] = [];
  const attempt = async (item: Item) => {
    const braked = brake && !(await brake.mayStart());
    if (braked || errors.length > 0 || signal.aborted) return;
    await work(item).catch((error: unknown) => errors.push(error));
  };
  progress.begin(items.length);
  await pMap(items, attempt, { concurrency }).finally(() => progress.finish());
  if (errors.length > 0) throw errors[0];
}

async function playSlot(
  client: Client,
  trial_set_id: string,
  slot: Slot,
  options: RunnerOptions,
): Promise<Outcome | null> {
  const { metadata, settings, play } = options.configuration;
  const request = { ...options.fields, ...slot, trial_set_id, agent_metadata: metadata, settings };
  const started = await client.startRun(request, options.signal).catch((error: unknown) => {
    if (!(error instanceof TypedError && (error.code === "trial_taken" || options.signal.aborted))) throw error;
  });
  if (!started) return null;
  const view =
    started.run.action_count > 0
      ? await client.getRun(started.run.id)
      : { ...started, first_observation: started.observation, history: [] };
  return play({ ...options, client, view, trial: `${slot.task_id}/${slot.trial}` });
}

async function whenOthersFinish(client: Client, setId: string, signal: AbortSignal): Promise<ReportedSet> {
  let [scored, deadlineMs] = [-1, 0];
  for (;;) {
    const reported = await client.getTrialSet(setId);
    const { report } = reported;
    if (report.scored !== scored) [scored, deadlineMs] = [report.scored, Date.now() + OTHER_RUNNERS_WAIT_MS];
    const active = report.tasks.some(({ trials }) => trials.some(({ run_id, verdict }) => run_id && !verdict));
    if (!active || signal.aborted || Date.now() > deadlineMs) return reported;
    await sleep(POLL_MS);
  }
}
