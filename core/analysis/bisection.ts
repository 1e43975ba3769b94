import type { Bisection } from "../protocol/bisection.ts";
import type { Tally } from "../protocol/report.ts";
import { counted } from "../protocol/wording.ts";
import { estimateDrop } from "./drop.ts";
import { clopperPearson } from "./pass-k.ts";
import { pooled } from "./tally.ts";

/** The search stops at this confidence, and an action is named from the lower one. */
const SURE = 0.96;
const CLEAR = 0.75;
/** A fork that would tell less than this, in nats, is not worth playing. */
const LEAST_WORTH = 0.002;
/** Each batch is chosen from the results of the last, so a larger one would spend forks on settled questions. */
const BATCH = 2;

export const DEFAULT_TRIALS = 10;

/** The default budget: under a third of what trying every action would take, but enough for a short run. */
export function forkBudget(places: number, trials: number): number {
  return Math.min(100, Math.max(24, Math.ceil((places * trials) / 3) - 1));
}

/** The forks that began just before one of the agent's actions. */
export interface Place extends Tally {
  action_sequence: number;
  /** The agent took no action here, and stopped. */
  stopped?: true;
}

/** Makes a generator that gives the same numbers for the same text. */
type Seeded = (seed: string) => () => number;

export interface Search {
  /** The most forks at any one place. */
  trials: number;
  /** The diagnosis's confidence in some actions. It decides where to look first, and has no part in the result. */
  suspects: ReadonlyMap<number, number>;
}

/** The places for the next few forks. There are none once the result is sure, or no fork could make it surer. */
export function nextForks(places: readonly Place[], { trials, suspects }: Search, seeded: Seeded): Place[] {
  const random = seeded(seedOf(places));
  const plain = estimateDrop(places, random);
  const [start] = places;
  // That the agent cannot win is not said until it has had every try from the start.
  if (start && plain.hopeless >= SURE) return Array(Math.max(0, Math.min(BATCH, trials - start.scored))).fill(start);
  if (Math.max(...plain.chances) >= SURE) return [];

  const led = estimateDrop(
    places,
    random,
    places.map(({ action_sequence }) => suspects.get(action_sequence) ?? 0),
  );
  const { worth } = Math.max(led.hopeless, ...led.chances) < SURE ? led : plain;
  const open = places
    .map((place, index) => ({ place, worth: worth[index] as number }))
    .filter(({ place, worth }) => place.scored < trials && worth >= LEAST_WORTH);
  return open
    .sort((a, b) => b.worth - a.worth)
    .slice(0, BATCH)
    .map(({ place }) => place);
}

/** What some forks show. `places` must be all of the agent's actions, those with no fork included. */
export function bisectionOf(
  places: readonly Place[],
  seeded: Seeded,
): Omit<Bisection, "agent_metadata" | "created_at"> {
  const { chances, hopeless } = estimateDrop(places, seeded(seedOf(places)));
  const best = chances.indexOf(Math.max(...chances));
  const confidence = Math.min(0.99, Math.round(100 * (chances[best] ?? 0)) / 100);
  const tried = places.filter(({ scored }) => scored > 0);
  const points = tried.map(({ action_sequence, passed, scored }) => {
    const { low, high } = clopperPearson(passed / scored, scored);
    return { action_sequence, wins: passed, trials: scored, low, high };
  });
  const won = (some: readonly Place[]) => {
    const { passed, scored } = pooled(some);
    return `${passed} of ${counted(scored, "fork")}`;
  };
  const unnamed = { action_sequence: null, confidence, points };

  const [start, at] = [places[0], places[best]];
  if (start?.scored && hopeless >= CLEAR) {
    const message = `The agent won ${won(tried)}, and ${won([start])} from the start. It can hardly win this task at all, so no one action lost it.`;
    return { ...unnamed, result: "cannot_win", message };
  }
  if (!at || confidence < CLEAR || !tried.some(({ passed }) => passed > 0)) {
    const lead =
      at && confidence >= 0.3
        ? ` The likeliest is ${at.stopped ? "its stopping" : `action ${at.action_sequence}`}, at ${Math.round(100 * confidence)}%.`
        : "";
    return {
      ...unnamed,
      result: "unclear",
      message: `The agent won ${won(tried)}, and no one drop in its chance is clear.${lead}`,
    };
  }
  const sure = `by an estimate that is ${Math.round(100 * confidence)}% sure`;
  if (at.stopped) {
    const action_sequence = at.action_sequence - 1;
    const message = `The run was lost by stopping after action ${action_sequence}, ${sure}. The agent won ${won(tried)} up to there.`;
    return { result: "found", action_sequence, stopped: true, confidence, points, message };
  }
  const later = places.slice(best + 1);
  const after = later.length > 0 ? `, and ${won(later)} after it` : ", which was its last";
  return {
    result: "found",
    action_sequence: at.action_sequence,
    confidence,
    points,
    message: `The agent stops winning after action ${at.action_sequence}, ${sure}. It won ${won(places.slice(0, best + 1))} up to that action${after}.`,
  };
}

/** Equal results give equal draws, so the command and the lab reach one estimate, and a resumed search the same one. */
function seedOf(places: readonly Place[]): string {
  return places.map(({ passed, scored }) => `${passed}/${scored}`).join();
}
