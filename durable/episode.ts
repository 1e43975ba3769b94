import { DurableObject } from "cloudflare:workers";
import pTimeout from "p-timeout";
import { type Answer, answerFrom, type Command, record, refusalOf, USER_PENDING } from "../core/episode/command.ts";
import { type Recording, type RunContext, recordEnding, recordStart, runAt } from "../core/episode/recorder.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import type { Snapshot } from "../core/episode/snapshot.ts";
import { sha256Hex } from "../core/protocol/digest.ts";
import { IDEMPOTENCY_CONFLICT, type Retry } from "../core/protocol/idempotency.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { type AbortReason, aborted } from "../core/protocol/outcome.ts";
import { type Access, takes } from "../core/protocol/routes.ts";
import type { Run } from "../core/protocol/run.ts";
import type { NextCallReply, ToolAnswer } from "../core/protocol/tool-calls.ts";
import { logError } from "../log/log.ts";
import type { OfferSettings } from "../models/offer.ts";
import { REGISTRY } from "../scenarios/registry.ts";
import { archive } from "../store/archive.ts";
import { connect } from "../store/database.ts";
import { rethrowWithoutValues } from "../store/errors.ts";
import { loadScenario } from "../store/load-scenario.ts";
import { findRunToStart, readInheritedRequests } from "../store/runs.ts";
import { hasEnded, Journal, type LoadedRun } from "./journal.ts";
import { LabTurns, type TurnHost } from "./lab-turns.ts";
import { ToolCalls } from "./tool-calls.ts";

/** How long the reply that ends a run waits for D1. */
const HAND_OVER_WAIT_MS = 5000;
const MIN_RETRY_MS = 2000;
const MAX_RETRY_MS = 5 * 60_000;

/**
 * A snapshot with its trace as UTF-8, to fit RPC's limit of 32 MiB. As a string, a 16 MiB trace would double in size if
 * it held one character outside Latin-1.
 */
export type SentSnapshot = Omit<Snapshot, "traceJson"> & {
  traceUtf8: Uint8Array;
  /** The run's token while the run is active, with the instructions that its holder is to read. */
  token?: { hash: string; instructions: string | undefined };
};

/** The hash of a request's key or token, and the kinds of credential that its route accepts. */
interface Bearer {
  hash: string;
  access: Access;
}

/**
 * The only owner of a run, from its start until D1 has its sealed trace.
 *
 * There are no locks: from reading the head to writing the next row, nothing here awaits. A method that returns null
 * means "not here", and the Worker then finds the answer in D1.
 */
export class Episode extends DurableObject<OfferSettings & { DB: D1Database }> {
  readonly #journal = new Journal(this.ctx.storage);
  readonly #host: TurnHost = {
    env: this.env,
    journal: this.#journal,
    current: () => this.#current(),
    context: (loaded) => this.#context(loaded),
    append: (loaded, recording, retry = null) => this.#append(loaded, recording, retry),
  };
  readonly #labTurns = new LabTurns(this.#host);
  readonly #toolCalls = new ToolCalls(this.#host);
  #scenario: Scenario | undefined;
  #opening: Promise<void> | null = null;
  #handingOver: Promise<void> | null = null;

  /**
   * Applies a command to the run, and queries D1 only to load a data set or to store an ended run. It waits for the
   * simulated user, the judge or a team's own tool both before and after the command, for up to `waitMs` each time.
   */
  async submit(bearer: Bearer, command: Command, retry: Retry | null, waitMs: number | null): Promise<Answer | null> {
    if (!this.#admits(bearer)) return null;
    if (!this.#scenario) await this.#ensureScenario();
    // An abort does not wait, so that a run can be ended even when its simulated user hangs.
    while (command.kind !== "abort" && (this.#labTurns.startIfDue() || this.#toolCalls.isHolding)) {
      const busy = this.#toolCalls.isHolding ? this.#toolCalls : this.#labTurns;
      if (!(await busy.finished(waitMs))) return { ok: false, failure: USER_PENDING };
    }
    const loaded = this.#current();
    if (!loaded || hasEnded(loaded)) return null;

    const earlier = retry && this.#journal.findRetry(retry.key);
    if (earlier) {
      return earlier.bodyHash === retry.bodyHash
        ? answerFrom(loaded.run, this.#journal.entriesFrom(earlier.sequence))
        : { ok: false, failure: IDEMPOTENCY_CONFLICT };
    }
    const failure = refusalOf(loaded.run, loaded.head, command);
    if (failure) return { ok: false, failure };

    if (command.kind === "action" && this.#toolCalls.hold(loaded, command.requestJson, retry)) {
      const entries = await this.#toolCalls.finished(waitMs);
      if (!entries) return { ok: false, failure: USER_PENDING };
      if (this.#handingOver) await this.settle();
      return entries.length > 0 ? answerFrom(loaded.run, entries) : null;
    }

    const recording = record(this.#context(loaded), loaded.head, command, Date.now());
    const next = this.#append(loaded, recording, retry);
    const reply = this.#labTurns.startIfDue() ? await this.#labTurns.finished(waitMs) : [];
    if (!reply) return { ok: false, failure: USER_PENDING };
    if (this.#handingOver) await this.settle();
    return answerFrom(runAt(next.run, next.head), [...recording.entries, ...reply]);
  }

  /** Takes a runner's answer to a call of a team's own tool, and gives it the next call. */
  async nextToolCall(bearer: Bearer, answer: ToolAnswer | null, waitMs: number): Promise<NextCallReply | null> {
    if (!this.#admits(bearer)) return null;
    if (!this.#scenario) await this.#ensureScenario();
    const isActive = () => {
      const loaded = this.#current();
      return loaded !== null && !hasEnded(loaded);
    };
    if (answer) this.#toolCalls.answer(answer);
    const call = isActive() ? await this.#toolCalls.fetch(waitMs) : null;
    return { call, ended: !isActive() };
  }

  /** Starts the run from its row in D1. Returns false if the lab's opening turn is still under way after `waitMs`. */
  async start(runId: string, waitMs: number | null): Promise<boolean> {
    await this.#open(runId);
    if (this.#labTurns.startIfDue() && !(await this.#labTurns.finished(waitMs))) return false;
    if (this.#handingOver) await this.settle();
    return true;
  }

  /** Returns the run's current status, without its trace. */
  async summary(runId: string): Promise<Run | null> {
    await this.#open(runId);
    const loaded = this.#current();
    return loaded && runAt(loaded.run, loaded.head);
  }

  async snapshot(runId: string): Promise<SentSnapshot | null> {
    await this.#open(runId);
    // A player that takes over a run polls for its turn, so a read must resume a lab turn that an eviction cut short.
    this.#labTurns.startIfDue();
    const loaded = this.#current();
    return loaded && this.#forSending(loaded);
  }

  /**
   * Reads the run while D1 is down. The key can be checked here, since a revocation reaches every object with a run.
   */
  async snapshotFor(bearer: Bearer): Promise<SentSnapshot | null> {
    if (!this.#admits(bearer)) return null;
    await this.#ensureScenario();
    const loaded = this.#current();
    return loaded && this.#forSending(loaded);
  }

  admitToken(tokenHash: string, instructions?: string): void {
    const { loaded } = this.#journal;
    if (loaded) this.#journal.keepToken(loaded, tokenHash, instructions);
  }

  async revokeKey(runId: string): Promise<void> {
    await this.#open(runId);
    const loaded = this.#current();
    if (loaded) this.#journal.forgetKey(hasEnded(loaded) ? loaded : this.#end(loaded, "key_revoked"));
    await this.settle();
  }

  /** The repair sweep calls this in case an alarm was lost. It applies the idle deadline and tries a due hand-over. */
  async repair(runId: string): Promise<"playing" | "waiting" | "gone"> {
    await this.#open(runId);
    const loaded = this.#current();
    if (loaded && !hasEnded(loaded)) return "playing";
    await this.settle();
    return this.#journal.loaded ? "waiting" : "gone";
  }

  /** Erases a run that has expired or been deleted, without handing it over to D1. */
  async discard(): Promise<void> {
    await this.#opening?.catch(() => {});
    this.#labTurns.cancel([]);
    this.#toolCalls.cancel();
    if (this.#journal.loaded) await this.#journal.erase();
  }

  /** Gives an ended run's hand-over a few seconds. If that is not enough, the alarm goes on with it. */
  async settle(): Promise<void> {
    await this.#ensureScenario();
    await pTimeout(this.#handOver(), { milliseconds: HAND_OVER_WAIT_MS, message: false });
  }

  /** Actions do not move the alarm, since that would cost a row write each. It fires at an old deadline and resets. */
  override async alarm(): Promise<void> {
    if (!this.#journal.loaded) return;
    if (hasExpired(this.#journal.loaded)) return this.discard();
    // The next alarm is set first, because D1 may hang and the runtime gives up on an alarm that keeps throwing.
    await this.ctx.storage.setAlarm(Date.now() + MAX_RETRY_MS);
    await this.#ensureScenario();
    const loaded = this.#current();
    if (!loaded) return;
    await this.ctx.storage.setAlarm(hasEnded(loaded) ? nextRetryAtMs(loaded) : idleDeadlineMs(loaded));
    await this.#handOver();
  }

  /**
   * Starts the run unless it is loaded. Only one start runs at a time, and only from a row that D1 still calls active,
   * or a late request could start the run again after its hand-over.
   */
  async #open(runId: string): Promise<void> {
    if (this.#journal.loaded) return this.#ensureScenario();
    this.#opening ??= this.#startFromRow(runId)
      .catch(rethrowWithoutValues)
      .finally(() => {
        this.#opening = null;
      });
    await this.#opening;
  }

  async #startFromRow(runId: string): Promise<void> {
    const db = connect(this.env.DB);
    const found = await findRunToStart(db, runId);
    if (!found) return;
    const { run } = found;
    const inherited = run.fork_of ? await readInheritedRequests(db, run.fork_of) : [];
    this.#scenario = await loadScenario(db, REGISTRY, run);
    this.#journal.create(run, found.keyHash, recordStart({ run, scenario: this.#scenario }, inherited));
    await this.ctx.storage.setAlarm(Date.parse(run.started_at) + LIMITS.idleMs);
  }

  /** Returns the loaded run, after ending it if its idle deadline has passed, since an alarm can be late. */
  #current(): LoadedRun | null {
    const { loaded } = this.#journal;
    if (!loaded || hasEnded(loaded) || Date.now() < idleDeadlineMs(loaded)) return loaded;
    return this.#end(loaded, "episode_interrupted");
  }

  #admits({ hash, access }: Bearer): boolean {
    const { loaded } = this.#journal;
    if (!loaded?.keyHash || hasExpired(loaded)) return false;
    return hash === loaded.keyHash || (hash === loaded.tokenHash && takes(access, "token"));
  }

  /** Opens the loaded run's scenario, which may mean loading its data set from D1. */
  async #ensureScenario(): Promise<void> {
    const { loaded } = this.#journal;
    if (loaded)
      this.#scenario ??= await loadScenario(connect(this.env.DB), REGISTRY, loaded.run).catch(rethrowWithoutValues);
  }

  #context({ run }: LoadedRun): RunContext {
    if (!this.#scenario) throw new Error("The object has not been woken.");
    return { run, scenario: this.#scenario };
  }

  #end(loaded: LoadedRun, reason: AbortReason): LoadedRun {
    return this.#append(loaded, recordEnding(this.#context(loaded), loaded.head, aborted(reason), Date.now()), null);
  }

  #append(loaded: LoadedRun, recording: Recording, retry: Retry | null): LoadedRun {
    const next = this.#journal.append(loaded, recording, retry);
    if (hasEnded(next)) {
      this.#labTurns.cancel(recording.entries);
      this.#toolCalls.cancel();
      // With no await in between, the alarm commits together with the last entry.
      void this.ctx.storage.setAlarm(nextRetryAtMs(next));
      void this.#handOver();
    }
    return next;
  }

  #snapshot(loaded: LoadedRun): Snapshot {
    const traceJson = this.#journal.traceJson();
    const sealedSha256 = hasEnded(loaded) ? sha256Hex(traceJson) : null;
    return { run: runAt(loaded.run, loaded.head), traceJson, sealedSha256, retries: this.#journal.retries() };
  }

  #forSending(loaded: LoadedRun): SentSnapshot {
    const { traceJson, ...snapshot } = this.#snapshot(loaded);
    const hash = hasEnded(loaded) ? undefined : loaded.tokenHash;
    const token = hash === undefined ? undefined : { hash, instructions: this.#journal.tokenInstructions() };
    return { ...snapshot, traceUtf8: new TextEncoder().encode(traceJson), token };
  }

  /** Moves an ended run to D1, and erases the object's storage only after D1 has confirmed. It never rejects. */
  async #handOver(): Promise<void> {
    const { loaded } = this.#journal;
    if (!loaded || !hasEnded(loaded)) return;
    this.#handingOver ??= (async () => {
      await archive(connect(this.env.DB), this.#context(loaded).scenario, this.#snapshot(loaded));
      await this.#journal.erase();
    })()
      .catch((error: unknown) => logError("hand_over_failed", error, { run_id: loaded.run.id }))
      .finally(() => {
        this.#handingOver = null;
      });
    await this.#handingOver;
  }
}

function hasExpired({ run }: LoadedRun): boolean {
  return Date.now() >= Date.parse(run.expires_at);
}

function idleDeadlineMs({ head }: LoadedRun): number {
  return head.lastActionAtMs + LIMITS.idleMs;
}

/** Each pause is as long as the time since the run ended, which gives exponential backoff without a stored counter. */
function nextRetryAtMs({ head }: LoadedRun): number {
  const now = Date.now();
  return now + Math.min(Math.max(now - head.atMs, MIN_RETRY_MS), MAX_RETRY_MS);
}
