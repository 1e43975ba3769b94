import pTimeout from "p-timeout";
import { recordTurn } from "../core/episode/lab-turn.ts";
import { dueFromLab } from "../core/episode/progress.ts";
import type { Recording, RunContext } from "../core/episode/recorder.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import { actionsOf, type TraceEntry } from "../core/protocol/trace.ts";
import { type OfferSettings, tokenLimits } from "../models/offer.ts";
import { takeTurn } from "../models/take-turn.ts";
import { reserveMore } from "../store/budget.ts";
import { connect } from "../store/database.ts";
import { hasEnded, type Journal, type LoadedRun } from "./journal.ts";

/** What `LabTurns` and `ToolCalls` need from the Durable Object that owns the run. */
export interface TurnHost {
  /** The settings that say which models the lab offers and how to reach them. */
  env: OfferSettings & { DB: D1Database };
  /** The run's storage, to read the trace from. Writes go through `append`. */
  journal: Journal;
  /** The run as it stands, with its idle deadline applied. Null once it has been handed over. */
  current(): LoadedRun | null;
  /** Pairs the run with its scenario, which must already be open. */
  context(loaded: LoadedRun): RunContext;
  /** Stores a recording and returns the updated run. If that ends the run, it also begins the hand-over to D1. */
  append(loaded: LoadedRun, recording: Recording, retry?: Retry | null): LoadedRun;
}

/**
 * Plays the simulated user and the judge for one object, one turn at a time. The stored state says whose turn it is, so
 * a turn that an eviction cut short is taken again.
 */
export class LabTurns {
  readonly #host: TurnHost;
  #inFlight: { done: Promise<TraceEntry[]>; cancel: AbortController } | null = null;

  constructor(host: TurnHost) {
    this.#host = host;
  }

  /** Returns whether the user or the judge must act before the caller can, and starts that turn if it has not begun. */
  startIfDue(): boolean {
    const loaded = this.#host.current();
    if (!loaded || !dueFromLab(this.#host.context(loaded).scenario, loaded.head.progress)) return false;
    if (!this.#inFlight) {
      const cancel = new AbortController();
      const done = this.#play(loaded, cancel.signal).finally(() => {
        this.#inFlight = null;
      });
      this.#inFlight = { done, cancel };
    }
    return true;
  }

  /** Waits for the current turn's entries. After `waitMs` it returns undefined, and the turn goes on. */
  async finished(waitMs: number | null): Promise<TraceEntry[] | undefined> {
    if (!this.#inFlight) return [];
    const milliseconds = Math.max(1, waitMs ?? Number.POSITIVE_INFINITY);
    return pTimeout(this.#inFlight.done, { milliseconds, message: false });
  }

  /** Cancels the turn because the run has ended. Anyone waiting for the turn gets `ending`, the run's last entries. */
  cancel(ending: TraceEntry[]): void {
    this.#inFlight?.cancel.abort(ending);
  }

  /** Plays until it is the caller's turn again. Each message is stored as it comes. */
  async #play(initial: LoadedRun, signal: AbortSignal): Promise<TraceEntry[]> {
    const host = this.#host;
    const context = host.context(initial);
    const actions = actionsOf(parseJson(host.journal.traceJson()) as TraceEntry[]);
    const reserve = (wanted: number) =>
      reserveMore(connect(host.env.DB), context.run.id, wanted, tokenLimits(host.env).perMonth);
    const entries: TraceEntry[] = [];
    let loaded: LoadedRun | null = initial;
    for (;;) {
      const due = dueFromLab(context.scenario, loaded.head.progress);
      if (!due) return entries;
      const turn = await takeTurn(host.env, context, loaded.head, [...actions, ...actionsOf(entries)], signal, reserve);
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
