import type { Configuration } from "./configuration.ts";

const FAILURES_IN_A_ROW = 3;

/** Stops a set whose simulated user cannot even open, or keeps failing, before more is spent on the agent. */
export function withUserBrake({ play, brake, ...configuration }: Configuration): Configuration {
  let failures = 0;
  let stopped: string | null = null;
  return {
    ...configuration,
    brake: {
      mayStart: async () => ((await brake?.mayStart()) ?? true) && stopped === null,
      reason: () => stopped ?? brake?.reason() ?? null,
    },
    async play(episode) {
      const { status, outcome: atStart } = episode.view.run;
      const outcome = status === "active" ? await play(episode) : atStart;
      failures = outcome.reason === "user_failed" ? failures + 1 : 0;
      if (failures >= (status === "active" ? FAILURES_IN_A_ROW : 1))
        stopped ??= outcome.detail ?? "The simulated user failed.";
      return outcome;
    },
  };
}
