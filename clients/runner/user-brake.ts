import type { Configuration } from "./configuration.ts";
import { alsoStopping } from "./configuration.ts";

const MAX_FAILURES = 3;

/**
 * Adds a brake that stops the set when the simulated user fails on its opening message, or when the user or the judge
 * fails repeatedly, so that no more is spent on the agent.
 */
export function withUserBrake({ play, brake, ...configuration }: Configuration): Configuration {
  let userFailures = 0;
  let judgeFailures = 0;
  let stopped: string | null = null;
  return {
    ...configuration,
    brake: alsoStopping(brake, () => stopped),
    async play(episode) {
      const { status, outcome: atStart } = episode.view.run;
      const outcome = status === "active" ? await play(episode) : atStart;
      userFailures = ["user_failed", "user_output_limit"].includes(String(outcome.reason)) ? userFailures + 1 : 0;
      if (userFailures >= (status === "active" ? MAX_FAILURES : 1))
        stopped ??= outcome.detail ?? "The simulated user failed.";
      // An outcome with no detail means that the lab has no judge, which was announced before the set began.
      if (outcome.reason?.startsWith("judge_") && outcome.detail && ++judgeFailures >= MAX_FAILURES)
        stopped ??= outcome.detail;
      return outcome;
    },
  };
}
