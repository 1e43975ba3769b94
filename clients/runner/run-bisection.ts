import { DEFAULT_TRIALS, forkBudget, nextForks } from "../../core/analysis/bisection.ts";
import { agentKey, placesOf } from "../../core/analysis/fork-places.ts";
import { seededRandom } from "../../core/episode/random.ts";
import type { Bisection } from "../../core/protocol/bisection.ts";
import { sameJson } from "../../core/protocol/canonical-json.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { Run } from "../../core/protocol/run.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import type { Client } from "../../sdk/client.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { playFork } from "./run-forks.ts";
import { forEachConcurrently, type Progress, type RunnerOptions } from "./run-set.ts";

/** After this many unscored forks in a row, more would be unscored too. */
const MAX_UNSCORED = 4;

export interface BisectionOptions extends RunnerOptions {
  /** The most scored forks at any one action, earlier ones included. */
  trials?: number;
  /** The most forks to play now. */
  maxForks?: number;
  /** Is called once, before any fork starts. */
  onPlan?(plan: { places: number; reused: number; maxForks: number; trials: number }): void;
}

export interface Bisected {
  /** As the lab has stored it. Null if no fork was scored. */
  bisection: Bisection | null;
  diagnosis: Diagnosis;
  /** The forks that were played now, in the order that they ended. */
  played: Run[];
  reused: number;
  /** `settled` means that no further fork was worth playing. */
  ending: "settled" | "max_forks" | "braked" | "unscored" | "interrupted";
}

/**
 * Forks a failed run until it is clear where this agent stops winning, and has the lab store what the forks show. The
 * run's earlier forks by the same configuration count too, so a second call goes on from the first.
 */
export async function runBisection(
  client: Client,
  parent: Run,
  options: BisectionOptions,
  progress: Progress,
): Promise<Bisected> {
  const [{ trace }, diagnosis, earlier] = await Promise.all([
    client.evidence(parent.id),
    client.diagnosis(parent.id),
    Array.fromAsync(client.runs({ fork_of: parent.id })),
  ]);
  const actions = actionsOf(trace);
  const starts = placesOf(actions, []).map(({ action_sequence }) => action_sequence);
  const reused = earlier
    .filter((fork) => isScored(fork) && starts.includes(startOf(fork)) && isPlayedAs(fork, parent, options))
    .slice(0, LIMITS.forks);
  const { trials = DEFAULT_TRIALS, signal, configuration } = options;
  const maxForks = Math.min(options.maxForks ?? forkBudget(starts.length, trials), LIMITS.forks - reused.length);
  const suspects = suspectsOf(diagnosis, starts);
  const played: Run[] = [];

  async function search(): Promise<Bisected["ending"]> {
    // Numbering goes on from the earlier forks, so that no two have the same seed.
    let number = earlier.length;
    const ofBatch = { begin() {}, ended() {}, finish() {} };
    for (;;) {
      const next = nextForks(placesOf(actions, [...reused, ...played]), { trials, suspects }, seededRandom);
      if (next.length === 0) return "settled";
      if (signal.aborted) return "interrupted";
      if (configuration.brake && !(await configuration.brake.mayStart())) return "braked";
      if (played.length >= MAX_UNSCORED && !played.slice(-MAX_UNSCORED).some(isScored)) return "unscored";
      if (played.length >= maxForks) return "max_forks";
      await forEachConcurrently(next.slice(0, maxForks - played.length), options, ofBatch, async (place) => {
        const at = { run_id: parent.id, action_sequence: place.action_sequence };
        const fork = await playFork(client, at, `bisect/${number++}`, options);
        played.push(fork);
        progress.ended(`from action ${place.action_sequence}`, fork.outcome);
      });
    }
  }

  options.onPlan?.({ places: starts.length, reused: reused.length, maxForks, trials });
  progress.begin(maxForks);
  const ending = await search().finally(() => progress.finish());
  const fork_ids = [...reused, ...played.filter(isScored)].map(({ id }) => id);
  const stored = fork_ids.length > 0 ? await client.addBisection(parent.id, { fork_ids }) : undefined;
  return {
    bisection: stored?.bisection ?? null,
    diagnosis: stored ?? diagnosis,
    played,
    reused: reused.length,
    ending,
  };
}

const isScored = ({ outcome }: Run) => outcome.passed !== null;
const startOf = ({ fork_of }: Run) => Number(fork_of?.action_sequence);

function isPlayedAs(fork: Run, parent: Run, { configuration: { metadata, settings }, fields }: RunnerOptions): boolean {
  const user = fields?.user ?? parent.deterministic_inputs.user ?? null;
  return (
    agentKey(fork) === agentKey({ agent_metadata: metadata, settings }) &&
    sameJson(fork.deterministic_inputs.user ?? null, user)
  );
}

/**
 * The candidates' confidence, by the place that leads to each. An earlier bisection's choice is left out, since it rests
 * on forks that are either counted again or another agent's.
 */
function suspectsOf(
  { bisection, rules_candidates, candidates = [] }: Diagnosis,
  starts: number[],
): Map<number, number> {
  const suspects = new Map<number, number>();
  for (const { action_sequence, confidence = 0, details } of (bisection && rules_candidates) ?? candidates) {
    const start = starts.findLast((one) => one <= (action_sequence ?? 0) + (details.stopped ? 1 : 0));
    if (start) suspects.set(start, Math.min(1, (suspects.get(start) ?? 0) + confidence));
  }
  return suspects;
}
