import pTimeout from "p-timeout";
import { recordTurn } from "../core/episode/lab-turn.ts";
import { dueFromLab } from "../core/episode/progress.ts";
import type { Recording, RunContext } from "../core/episode/recorder.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import { actionsOf, type TraceEntry } from "../core/protocol/trace.ts";
import type { OfferSettings } from "../models/offer.ts";
import { takeTurn } from "../models/take-turn.ts";
import type { LoadedRun } from "./journal.ts";
import { hasEnded, type Journal } from "./journal.ts";

/** What the object lets its lab turns do with the run. */
export interface TurnHost {
  env: OfferSettings;
  journal: Journal;
  /** The run as it stands, with its idle deadline applied. Null once it has been handed over. */
  current(): LoadedRun | null;
  context(loaded: LoadedRun): RunContext;
  append(loaded: LoadedRun, recording: Recording): LoadedRun;
}

/**
 * Plays the simulated user and the judge for one object, one turn at a time. The stored state says whose turn it is, so
 * a turn that an eviction cut short is taken again.
 */
export class LabTurns {
  readonly #host: TurnHost;
  #underWay: { done: Promise<TraceEntry[]>; cancel: AbortController } | null = null;

  constructor(host: TurnHost) {
    this.#host = host;
  }

  /** Tells whether one of them has to act before the caller can, and starts that turn unless it is under way. */
  startIfDue(): boolean {
    const loaded = this.#host.current();
    if (!loaded || !dueFromLab(this.#host.context(loaded).scenario, loaded.head.progress)) return false;
    if (!this.#underWay) {
      const cancel = new AbortController();
      const done = this.#play(loaded, cancel.signal).finally(() => {
        this.#underWay = null;
      });
      this.#underWay = { done, cancel };
    }
    return true;
  }

  /** The entries of the turn that is under way, or undefined if it takes longer than `waitMs`. It goes on either way. */
  async finished(waitMs: number | null): Promise<TraceEntry[] | undefined> {
    if (!this.#underWay) return [];
    const milliseconds = Math.max(1, waitMs ?? Number.POSITIVE_INFINITY);
    return pTimeout(this.#underWay.done, { milliseconds, message: false });
  }

  /** For when the run has ended some other way. Whoever waits for the turn gets `ending`, the entries that ended it. */
  cancel(ending: TraceEntry[]): void {
    this.#underWay?.cancel.abort(ending);
  }

  /** Plays until it is the caller's turn again. Each message is stored as it comes. */
  async #play(asked: LoadedRun, signal: AbortSignal): Promise<TraceEntry[]> {
    const host = this.#host;
    const context = host.context(asked);
    const actions = actionsOf(parseJson(host.journal.traceJson()) as TraceEntry[]);
    const entries: TraceEntry[] = [];
    let loaded: LoadedRun | null = asked;
    for (;;) {
      const due = dueFromLab(context.scenario, loaded.head.progress);
      if (!due) return entries;
      const turn = await takeTurn(host.env, context, loaded.head, [...actions, ...actionsOf(entries)], signal);
      loaded = host.current();
      if (!loaded || hasEnded(loaded))
        return signal.aborted ? [...entries, ...(signal.reason as TraceEntry[])] : entries;
      for (const recording of recordTurn(context, loaded.head, due, turn, Date.now())) {
        loaded = host.append(loaded, recording);
        entries.push(...recording.entries);
      }
    }
  }
}
