import { setTimeout as sleep } from "node:timers/promises";
import type { RunView } from "../../../core/protocol/action.ts";
import { isSimulated } from "../../../core/protocol/user.ts";
import type { Episode } from "../../runner/configuration.ts";
import { LONGEST_TURN_MS } from "../../runner/endings.ts";

/** How often the run's status is polled. An agent that outlives its run is given up one poll after that is noticed. */
const POLL_MS = 10_000;
const MIN_POLL_MS = 250;

/**
 * Watches an agent that talks to the lab itself. It is "done" when `work` has settled or the run has ended, and
 * "stopped" when the runner is.
 */
export async function supervise(work: Promise<unknown>, episode: Episode): Promise<"done" | "stopped" | "timed_out"> {
  const { client, view, timeoutMs, signal } = episode;
  const settled = new AbortController();
  void Promise.allSettled([work]).then(() => settled.abort());

  const beganMs = Date.now();
  let [seen, lastActionAtMs, othersMs] = [view, beganMs, 0];
  for (;;) {
    const waitMs = Math.max(Math.min(POLL_MS, beganMs + timeoutMs + othersMs - Date.now()), MIN_POLL_MS);
    await sleep(waitMs, null, { signal: AbortSignal.any([signal, settled.signal]) }).catch(() => {});
    if (signal.aborted) return "stopped";
    if (settled.signal.aborted || seen.run.status !== "active") return "done";

    const now = await client.getRun(view.run.id);
    if (now.run.action_count > seen.run.action_count) lastActionAtMs = Date.now();
    seen = now;
    // Time spent waiting for a simulated user or a team's own tool does not count against the agent.
    if (isSimulated(now.run.deterministic_inputs.user) && now.observation.turn === "user") continue;
    othersMs = userTimeMs(now) - userTimeMs(view) + (episode.toolTimeMs?.() ?? 0);
    if (Date.now() >= beganMs + timeoutMs + othersMs || Date.now() - lastActionAtMs > LONGEST_TURN_MS)
      return "timed_out";
  }
}

function userTimeMs({ history }: RunView): number {
  return history.reduce(
    (total, { actor, request }) => total + (actor === "user" ? Number(request.elapsed_ms) || 0 : 0),
    0,
  );
}
