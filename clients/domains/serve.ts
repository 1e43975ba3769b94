import type { ToolAnswer } from "../../core/protocol/tool-calls.ts";
import type { Client } from "../../sdk/client.ts";
import { TypedError } from "../../sdk/errors.ts";
import type { Configuration } from "../runner/configuration.ts";
import { alsoStopping } from "../runner/configuration.ts";
import type { ToolHosts } from "./hosts/pool.ts";

const MAX_FAILURES = 3;

/** Runs a team's own tools beside whatever agent plays. The set stops when they fail in several runs in a row. */
export function withTools({ play, brake, ...configuration }: Configuration, hosts: ToolHosts): Configuration {
  let failures = 0;
  let stopped: string | null = null;
  return {
    ...configuration,
    brake: alsoStopping(brake, () => stopped),
    async play(episode) {
      const outcome = await whileServing(episode.client, episode.view.run.id, hosts, (toolTimeMs) =>
        play({ ...episode, toolTimeMs }),
      );
      failures = outcome.reason === "tool_failed" ? failures + 1 : 0;
      if (failures >= MAX_FAILURES) stopped ??= `The tools failed in ${MAX_FAILURES} runs in a row. ${outcome.detail}`;
      return outcome;
    },
  };
}

/** Answers a run's calls to a team's own tools until `work` is done. `work` can ask how long they have taken so far. */
export async function whileServing<Result>(
  client: Client,
  runId: string,
  hosts: ToolHosts,
  work: (toolTimeMs: () => number) => Promise<Result>,
): Promise<Result> {
  let isDone = false;
  let [spentMs, busySinceMs]: [number, number | null] = [0, null];
  const toolTimeMs = () => spentMs + (busySinceMs === null ? 0 : Date.now() - busySinceMs);

  async function serve(): Promise<void> {
    let last: ToolAnswer | undefined;
    for (let unsent: ToolAnswer | undefined; !isDone; ) {
      const { call, ended } = await send(unsent);
      if (ended) return;
      // The lab asks again for a call that an eviction made it forget. The tool is not run again for that.
      if (call && call.id !== last?.id) {
        busySinceMs = Date.now();
        const answer = await hosts.call(call);
        [spentMs, busySinceMs] = [toolTimeMs(), null];
        last = "crash" in answer ? { id: call.id, crash: answer.crash } : { id: call.id, result: answer };
      }
      unsent = call ? last : undefined;
    }
  }

  const send = (answer: ToolAnswer | undefined) =>
    client.nextToolCall(runId, answer).catch((error: unknown) => {
      if (!answer || !(error instanceof TypedError && [400, 413].includes(error.status))) throw error;
      return client.nextToolCall(runId, {
        id: answer.id,
        crash: `The lab would not take the tool's result. ${error.message}`,
      });
    });

  // If the lab cannot be reached, the agent's own requests fail too. Otherwise the lab ends a run whose calls go unanswered.
  serve().catch(() => {});
  try {
    return await work(toolTimeMs);
  } finally {
    isDone = true;
  }
}
