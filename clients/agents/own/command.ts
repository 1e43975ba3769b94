import { setTimeout as sleep } from "node:timers/promises";
import type { RunView } from "../../../core/protocol/action.ts";
import type { AbortRequest, Outcome } from "../../../core/protocol/run.ts";
import { traceparentOf } from "../../../core/protocol/trace-context.ts";
import { isSimulated } from "../../../core/protocol/user.ts";
import type { Configuration, Episode } from "../../runner/configuration.ts";
import { abortRun, endingFor, LONGEST_TURN_MS, OUT_OF_TIME, STOPPED } from "../../runner/endings.ts";
import { CrashBrake } from "./crash-brake.ts";
import { Program, type ProgramOptions } from "./program.ts";
import { secretsInCommand } from "./secrets.ts";

/** How often the run's status is polled. A program that outlives its run is stopped one poll after that is noticed. */
const POLL_MS = 10_000;
const MIN_POLL_MS = 250;

export type Echo = (runId: string) => ProgramOptions["echo"];

/** Starts a shell command for each run. The program talks to the lab itself, with a token for that run alone. */
export function commandPlayer(command: string, echo?: Echo): Pick<Configuration, "play" | "brake"> {
  const brake = new CrashBrake();

  async function play(episode: Episode, crashed: (detail: string) => void): Promise<Outcome> {
    const { client, view, instructions } = episode;
    const { id } = view.run;
    const env = {
      ...process.env,
      TAVERNBENCH_HOST: client.host,
      TAVERNBENCH_RUN_ID: id,
      TRACEPARENT: traceparentOf(id),
      TAVERNBENCH_API_KEY: await client.createToken(id, { instructions }),
    };
    const program = new Program("/bin/sh", ["-c", command], {
      env,
      secrets: secretsInCommand(command),
      echo: echo?.(id),
    });
    const abortReason = await supervise(program, episode).finally(() => program.stop());
    if (abortReason) return abortRun(client, id, abortReason());

    const { run } = await client.getRun(id);
    if (run.status !== "active") return run.outcome;
    const ending = endingFor(program.failure());
    const exitedAfterActing = program.child.exitCode === 0 && run.action_count > view.run.action_count;
    if (ending.reason === "agent_failed" && !exitedAfterActing) crashed(String(ending.detail));
    return abortRun(client, id, ending);
  }

  return { brake, play: (episode) => brake.watch((crashed) => play(episode, crashed)) };
}

/**
 * Resolves to null when the program exits or its run has ended, and otherwise to the reason to abort the run. The
 * reason is a function, so that it can be read after the program has stopped and include all of its standard error.
 */
async function supervise(program: Program, episode: Episode): Promise<(() => AbortRequest) | null> {
  const { client, view, timeoutMs, signal } = episode;
  const exited = new AbortController();
  void program.ended.then(() => exited.abort());
  const hung = () => endingFor(program.withStderr(OUT_OF_TIME));

  const beganMs = Date.now();
  let [seen, lastActionAtMs, othersMs] = [view, beganMs, 0];
  for (;;) {
    const waitMs = Math.max(Math.min(POLL_MS, beganMs + timeoutMs + othersMs - Date.now()), MIN_POLL_MS);
    await sleep(waitMs, null, { signal: AbortSignal.any([signal, exited.signal]) }).catch(() => {});
    if (signal.aborted) return () => STOPPED;
    if (exited.signal.aborted || seen.run.status !== "active") return null;

    const now = await client.getRun(view.run.id);
    if (now.run.action_count > seen.run.action_count) lastActionAtMs = Date.now();
    seen = now;
    // Time spent waiting for a simulated user or a team's own tool does not count against the agent.
    if (isSimulated(now.run.deterministic_inputs.user) && now.observation.turn === "user") continue;
    othersMs = userTimeMs(now) - userTimeMs(view) + (episode.toolTimeMs?.() ?? 0);
    if (Date.now() >= beganMs + timeoutMs + othersMs || Date.now() - lastActionAtMs > LONGEST_TURN_MS) return hung;
  }
}

function userTimeMs({ history }: RunView): number {
  return history.reduce(
    (total, { actor, request }) => total + (actor === "user" ? Number(request.elapsed_ms) || 0 : 0),
    0,
  );
}
