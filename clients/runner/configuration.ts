import type { RunView } from "../../core/protocol/action.ts";
import type { AgentMetadata, Outcome } from "../../core/protocol/run.ts";
import type { Client } from "../../sdk/client.ts";

/** An agent with its settings. A trial set measures exactly one configuration. */
export interface Configuration {
  /** Identifies the agent, and is recorded with the set and with each run. */
  metadata: AgentMetadata;
  /**
   * Every option that can affect a score. They are recorded, and a resumed set must not change them. None may be
   * secret.
   */
  settings: Record<string, string>;
  /** The text that is added to the agent's instructions. The settings hold only its hash. */
  instructions?: string;
  /**
   * Plays one run to its end with a fresh agent, and may be called for several runs at once. An agent's failure is
   * returned as the outcome. It throws only when the lab fails, and then the run is left active.
   */
  play(episode: Episode): Promise<Outcome>;
  /** Stops the set early. Without one, every run is started. */
  brake?: Brake;
}

/** Everything that a configuration needs to play one run that has been started. */
export interface Episode {
  client: Client;
  /** The run as it stands when play begins. In a fork, it includes the inherited history. */
  view: RunView;
  /** The text that was added to the view's briefing, for an agent that reads its briefing from the lab itself. */
  instructions?: string;
  /** Names the trial, such as "3/0" for task 3, trial 0. It seeds the agent's own random choices. */
  trial: string;
  /** Limits the agent's total time in the run. Waiting for the lab or the user does not count. */
  timeoutMs: number;
  /** How long a team's own tools have taken in this run so far, which is not the agent's time. */
  toolTimeMs?(): number;
  /** Aborting this signal ends the run unscored. */
  signal: AbortSignal;
  /** Sends the user's next action. It is given only when the client plays the user, as in `play --as customer`. */
  playUser?(view: RunView): Promise<void>;
}

/** Lets a configuration stop its set when more runs would be a waste. */
export interface Brake {
  /** Is called before each run, which is skipped if the answer is false. It may wait for earlier runs to decide. */
  mayStart(): Promise<boolean>;
  /** Returns why the brake stopped the set, or null if it has not. */
  reason(): string | null;
}

/** Adds one more reason to stop, which is null until there is one, to whatever brake a configuration has. */
export function alsoStopping(brake: Brake | undefined, reason: () => string | null): Brake {
  return {
    mayStart: async () => ((await brake?.mayStart()) ?? true) && reason() === null,
    reason: () => reason() ?? brake?.reason() ?? null,
  };
}
