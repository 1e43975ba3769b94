import type { ForkPoint, Run } from "../../core/protocol/run.ts";
import type { Client } from "../../sdk/client.ts";
import { forEachConcurrently, type Progress, type RunnerOptions } from "./run-set.ts";

/** Forks a run `trials` times at one action, and lets the agent play on from there with the inherited history. */
export async function runForks(
  client: Client,
  at: ForkPoint,
  trials: number,
  options: RunnerOptions,
  progress: Progress,
): Promise<Run[]> {
  const runs: Run[] = [];
  await forEachConcurrently([...Array(trials).keys()], options, progress, async (trial) => {
    const run = await playFork(client, at, `fork/${trial}`, options);
    runs[trial] = run;
    progress.ended(`fork ${trial}`, run.outcome);
  });
  return runs.filter(Boolean);
}

/** Plays one fork to its end. `trial` seeds it, since the parent's seed would make a scripted agent repeat its mistake. */
export async function playFork(client: Client, at: ForkPoint, trial: string, options: RunnerOptions): Promise<Run> {
  const { metadata, settings, play } = options.configuration;
  const { run } = await client.fork(at.run_id, at.action_sequence, {
    ...options.fields,
    agent_metadata: metadata,
    settings,
  });
  await play({ ...options, client, view: await client.getRun(run.id), trial });
  return (await client.getRun(run.id)).run;
}
