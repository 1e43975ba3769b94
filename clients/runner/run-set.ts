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

export interface SetToPlay {
  id: string;
  options: RunnerOptions;
  /** Tells its runs from the other sets' in the progress. */
  name?: string;
}

interface Pace<Item>
  extends Pick<RunnerOptions, "concurrency" | "signal">,
    Partial<Pick<RunnerOptions, "configuration">> {
  /** Takes the place of the configuration's brake, for items that are not all played by one configuration. */
  mayStart?(item: Item): Promise<boolean>;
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
  const [reported] = await runSets(client, [{ id: setId, options }], progress);
  return reported;
}

/**
 * Plays several sets in turns, so that a provider's slow hour or a spent budget falls on them alike. They share the
 * first one's concurrency and signal, and a brake that stops one stops all.
 */
export async function runSets<const Sets extends readonly [SetToPlay, ...SetToPlay[]]>(
  client: Client,
  sets: Sets,
  progress: Progress,
): Promise<{ [Index in keyof Sets]: ReportedSet }> {
  const queues = await Promise.all(
    sets.map(async (set) =>
      (await client.getTrialSet(set.id)).report.missing.map((slot, turn) => ({ set, slot, turn })),
    ),
  );
  const items = queues.flat().sort((one, other) => one.turn - other.turn);
  const { concurrency, signal } = sets[0].options;
  const mayStart = async ({ set }: (typeof items)[number]) =>
    ((await set.options.configuration.brake?.mayStart()) ?? true) &&
    !sets.some(({ options }) => options.configuration.brake?.reason());

  const mayHaveOtherRunners = new Set<string>();
  await forEachConcurrently(items, { concurrency, signal, mayStart }, progress, async ({ set, slot }) => {
    const outcome = await playSlot(client, set.id, slot, set.options);
    if (outcome === null || outcome.passed === null) mayHaveOtherRunners.add(set.id);
    progress.ended(`${set.name ? `${set.name}, ` : ""}task ${slot.task_id}, trial ${slot.trial}`, outcome);
  });
  const reports = sets.map(({ id }) =>
    mayHaveOtherRunners.has(id) ? whenOthersFinish(client, id, signal) : client.getTrialSet(id),
  );
  return (await Promise.all(reports)) as { [Index in keyof Sets]: ReportedSet };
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
  { concurrency, signal, configuration, mayStart }: Pace<Item>,
  progress: Progress,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  setMaxListeners(0, signal);
  const errors: unknown[] = [];
  const attempt = async (item: Item) => {
    const braked = (await (mayStart?.(item) ?? configuration?.brake?.mayStart())) === false;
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
