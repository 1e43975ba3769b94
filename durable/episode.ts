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
import { logError } from "../log/log.ts";
import type { OfferSettings } from "../models/offer.ts";
import { REGISTRY } from "../scenarios/registry.ts";
import { archive } from "../store/archive.ts";
import { connect } from "../store/database.ts";
import { rethrowWithoutValues } from "../store/errors.ts";
import { loadScenario } from "../store/load-scenario.ts";
import { findRunToStart, readInheritedRequests } from "../store/runs.ts";
import { hasEnded, Journal, type LoadedRun } from "./journal.ts";
import { LabTurns } from "./lab-turns.ts";

/** How long the reply that ends a run waits for D1. */
const HAND_OVER_WAIT_MS = 5000;
const MIN_RETRY_MS = 2000;
const MAX_RETRY_MS = 5 * 60_000;

/** For RPC, which carries 32 MiB. One character outside Latin-1 would make a 16 MiB string take two bytes for each. */
export type SentSnapshot = Omit<Snapshot, "traceJson"> & { traceUtf8: Uint8Array };

/** The hash of a request's key or token, and which of the two its route takes. */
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
  readonly #labTurns = new LabTurns({
    env: this.env,
    journal: this.#journal,
    current: () => this.#current(),
    context: (loaded) => this.#context(loaded),
    append: (loaded, recording) => this.#append(loaded, recording, null),
  });
  #scenario: Scenario | undefined;
  #opening: Promise<void> | null = null;
  #handingOver: Promise<void> | null = null;

  /**
   * The path of every action. It asks D1 nothing unless it ends the run. A turn of the lab's own is waited for, both
   * before the command and after it, for up to `waitMs` each.
   */
  async submit(bearer: Bearer, command: Command, retry: Retry | null, waitMs: number | null): Promise<Answer | null> {
    if (!this.#admits(bearer)) return null;
    if (!this.#scenario) await this.#wake();
    // An abort cuts in, so that a user who hangs holds nobody.
    while (command.kind !== "abort" && this.#labTurns.startIfDue()) {
      if (!(await this.#labTurns.finished(waitMs))) return { ok: false, failure: USER_PENDING };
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

    const recording = record(this.#context(loaded), loaded.head, command, Date.now());
    const next = this.#append(loaded, recording, retry);
    const reply = this.#labTurns.startIfDue() ? await this.#labTurns.finished(waitMs) : [];
    if (!reply) return { ok: false, failure: USER_PENDING };
    if (this.#handingOver) await this.settle();
    return answerFrom(runAt(next.run, next.head), [...recording.entries, ...reply]);
  }

  /** Starts the run from its row in D1, and tells whether its user, if it has one, has opened within `waitMs`. */
  async start(runId: string, waitMs: number | null): Promise<boolean> {
    await this.#open(runId);
    if (this.#labTurns.startIfDue() && !(await this.#labTurns.finished(waitMs))) return false;
    if (this.#handingOver) await this.settle();
    return true;
  }

  /** The run as it stands. */
  async summary(runId: string): Promise<Run | null> {
    await this.#open(runId);
    const loaded = this.#current();
    return loaded && runAt(loaded.run, loaded.head);
  }

  async snapshot(runId: string): Promise<SentSnapshot | null> {
    await this.#open(runId);
    // For a player that takes the run over, and polls for its turn.
    this.#labTurns.startIfDue();
    const loaded = this.#current();
    return loaded && forSending(this.#snapshot(loaded));
  }

  /** For when D1 is down. A revocation reaches every object that holds a run, so the key can be checked here. */
  async snapshotFor(bearer: Bearer): Promise<SentSnapshot | null> {
    if (!this.#admits(bearer)) return null;
    await this.#wake();
    const loaded = this.#current();
    return loaded && forSending(this.#snapshot(loaded));
  }

  admitToken(tokenHash: string): void {
    const { loaded } = this.#journal;
    if (loaded) this.#journal.keepToken(loaded, tokenHash);
  }

  async revokeKey(runId: string): Promise<void> {
    await this.#open(runId);
    const loaded = this.#current();
    if (loaded) this.#journal.forgetKey(hasEnded(loaded) ? loaded : this.#end(loaded, "key_revoked"));
    await this.settle();
  }

  /** For the sweep, in case an alarm was lost: applies the idle deadline, and tries a hand-over that is due. */
  async tend(runId: string): Promise<"playing" | "waiting" | "gone"> {
    await this.#open(runId);
    const loaded = this.#current();
    if (loaded && !hasEnded(loaded)) return "playing";
    await this.settle();
    return this.#journal.loaded ? "waiting" : "gone";
  }

  /** For a run that has expired or been deleted. */
  async discard(): Promise<void> {
    await this.#opening?.catch(() => {});
    this.#labTurns.cancel([]);
    if (this.#journal.loaded) await this.#journal.erase();
  }

  /** Gives an ended run's hand-over a few seconds. If that is not enough, the alarm goes on with it. */
  async settle(): Promise<void> {
    await this.#wake();
    await pTimeout(this.#handOver(), { milliseconds: HAND_OVER_WAIT_MS, message: false });
  }

  /** Actions do not move the alarm, which would cost a row each. It fires at an old deadline and sets the new one. */
  override async alarm(): Promise<void> {
    if (!this.#journal.loaded) return;
    if (hasExpired(this.#journal.loaded)) return this.discard();
    // Armed first, each time: the runtime gives up on an alarm that keeps throwing, and D1 may hang.
    await this.ctx.storage.setAlarm(Date.now() + MAX_RETRY_MS);
    await this.#wake();
    const loaded = this.#current();
    if (!loaded) return;
    await this.ctx.storage.setAlarm(hasEnded(loaded) ? nextRetryMs(loaded) : deadlineMs(loaded));
    await this.#handOver();
  }

  /**
   * One at a time, and only from a row that D1 still calls active. Otherwise a late request could start the run again
   * after its hand-over.
   */
  async #open(runId: string): Promise<void> {
    if (this.#journal.loaded) return this.#wake();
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

  /** The held run, with its idle deadline applied, since an alarm can be late. */
  #current(): LoadedRun | null {
    const { loaded } = this.#journal;
    if (!loaded || hasEnded(loaded) || Date.now() < deadlineMs(loaded)) return loaded;
    return this.#end(loaded, "episode_interrupted");
  }

  #admits({ hash, access }: Bearer): boolean {
    const { loaded } = this.#journal;
    if (!loaded?.keyHash || hasExpired(loaded)) return false;
    return hash === loaded.keyHash || (hash === loaded.tokenHash && takes(access, "token"));
  }

  /** Finds the held run's scenario, which may mean loading its data set. */
  async #wake(): Promise<void> {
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
      // With no await in between, the alarm commits together with the last entry.
      void this.ctx.storage.setAlarm(nextRetryMs(next));
      void this.#handOver();
    }
    return next;
  }

  #snapshot(loaded: LoadedRun): Snapshot {
    const traceJson = this.#journal.traceJson();
    const sealedSha256 = hasEnded(loaded) ? sha256Hex(traceJson) : null;
    return { run: runAt(loaded.run, loaded.head), traceJson, sealedSha256, retries: this.#journal.retries() };
  }

  /** Never rejects. The storage goes only after D1 has confirmed. */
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

function forSending({ traceJson, ...snapshot }: Snapshot): SentSnapshot {
  return { ...snapshot, traceUtf8: new TextEncoder().encode(traceJson) };
}

function hasExpired({ run }: LoadedRun): boolean {
  return Date.now() >= Date.parse(run.expires_at);
}

function deadlineMs({ head }: LoadedRun): number {
  return head.lastActionAtMs + LIMITS.idleMs;
}

/** Waits as long again as the run has been waiting, which doubles the pause with nothing to count. */
function nextRetryMs({ head }: LoadedRun): number {
  const now = Date.now();
  return now + Math.min(Math.max(now - head.atMs, MIN_RETRY_MS), MAX_RETRY_MS);
}
