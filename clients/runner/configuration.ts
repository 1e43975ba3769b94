import type { RunView } from "../../core/protocol/action.ts";
import type { AgentMetadata, Outcome } from "../../core/protocol/run.ts";
import type { Client } from "../../sdk/client.ts";

/** An agent with its settings: what a trial set tries. */
export interface Configuration {
  metadata: AgentMetadata;
  settings: Record<string, string>;
  /** Has a fresh player play a run to its end. It throws only when the lab fails, and then the run is left active. */
  play(episode: Episode): Promise<Outcome>;
  brake?: Brake;
}

export interface Episode {
  client: Client;
  view: RunView;
  /** A seed for the player's own choices. */
  trial: string;
  /** The agent's own time in one run. */
  timeoutMs: number;
  /** Ends the run unscored. */
  signal: AbortSignal;
  /** Sends a recorded user's next action. */
  playUser?(view: RunView): Promise<void>;
}

/** Lets a configuration stop its set when more runs would be a waste. */
export interface Brake {
  /** Asked before each run. It may wait until the answer is clear. */
  mayStart(): Promise<boolean>;
  /** Why it stopped the set, or null if it has not. */
  reason(): string | null;
}
