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
  const { metadata, settings, play } = options.configuration;
  const runs: Run[] = [];
  await forEachConcurrently([...Array(trials).keys()], options, progress, async (trial) => {
    const { run } = await client.fork(at.run_id, at.action_sequence, {
      ...options.fields,
      agent_metadata: metadata,
      settings,
    });
    // A fork gets its own seed, since the parent's would make a scripted agent repeat its mistake.
    const outcome = await play({ ...options, client, view: await client.getRun(run.id), trial: `fork/${trial}` });
    runs[trial] = (await client.getRun(run.id)).run;
    progress.ended(`fork ${trial}`, outcome);
  });
  return runs.filter(Boolean);
}
