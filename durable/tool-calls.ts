import pTimeout from "p-timeout";
import { toolInputFor } from "../core/episode/progress.ts";
import { recordAction, recordEnding } from "../core/episode/recorder.ts";
import { digestOf } from "../core/protocol/digest.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { type AbortReason, aborted } from "../core/protocol/outcome.ts";
import type { ToolAnswer, WaitingCall } from "../core/protocol/tool-calls.ts";
import type { TraceEntry } from "../core/protocol/trace.ts";
import { hasEnded, type LoadedRun } from "./journal.ts";
import type { TurnHost } from "./lab-turns.ts";

type Host = Pick<TurnHost, "current" | "context" | "append">;

interface Held {
  call: WaitingCall;
  requestJson: string;
  retry: Retry | null;
  recorded: PromiseWithResolvers<TraceEntry[]>;
  deadline?: ReturnType<typeof setTimeout>;
  wasFetched?: true;
}

const NOT_FETCHED = "No runner fetched the agent's call. A team's own tools need one: see tavernbench run --domain.";
const NOT_ANSWERED = "The runner fetched the agent's call, and never answered it.";

/**
 * Holds an agent's call to a team's own tool until a runner answers it. Nothing is stored before that: the action and its
 * result are one row. So an eviction loses only a request that was never acknowledged, and its repeat gets the same id.
 */
export class ToolCalls {
  readonly #host: Host;
  #held: Held | null = null;
  #news = Promise.withResolvers<void>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** While a call is held, the run must take no other request but an abort. */
  get isHolding(): boolean {
    return this.#held !== null;
  }

  /** Holds the request if it needs a tool's result, and returns whether it does. */
  hold(loaded: LoadedRun, requestJson: string, retry: Retry | null): boolean {
    const { progress } = loaded.head;
    const input = toolInputFor(this.#host.context(loaded).scenario, progress, requestJson);
    if (!input) return false;
    const action_sequence = progress.count + 1;
    const call = { ...input, action_sequence, id: digestOf([loaded.run.id, action_sequence, requestJson]) };
    this.#held = { call, requestJson, retry, recorded: Promise.withResolvers() };
    this.#giveUpAfter(this.#held, LIMITS.toolFetchMs, NOT_FETCHED);
    this.#wakeRunners();
    return true;
  }

  /** Waits for the held action's entries, which are none if the run ends first. After `waitMs` it returns undefined. */
  async finished(waitMs: number | null): Promise<TraceEntry[] | undefined> {
    if (!this.#held) return [];
    const milliseconds = Math.max(1, waitMs ?? Number.POSITIVE_INFINITY);
    return pTimeout(this.#held.recorded.promise, { milliseconds, message: false });
  }

  /** An answer to any call but the held one is late or repeated, and is dropped. */
  answer(answer: ToolAnswer): void {
    const [loaded, held] = [this.#host.current(), this.#held];
    if (!loaded || held?.call.id !== answer.id) return;
    if ("crash" in answer) {
      this.#end("tool_failed", answer.crash);
      return;
    }
    const toolResultJson = JSON.stringify(answer.result);
    const context = this.#host.context(loaded);
    const recording = recordAction(context, loaded.head, held.requestJson, Date.now(), { toolResultJson });
    // It is let go first, since an action that ends the run cancels whatever is held.
    this.#letGo();
    try {
      this.#host.append(loaded, recording, held.retry);
      held.recorded.resolve(recording.entries);
    } catch (error) {
      held.recorded.reject(error);
    }
  }

  /** Gives a runner the held call, and waits up to `waitMs` for one. */
  async fetch(waitMs: number): Promise<WaitingCall | null> {
    if (!this.#held) await pTimeout(this.#news.promise, { milliseconds: Math.max(1, waitMs), message: false });
    const held = this.#held;
    if (held && !held.wasFetched) {
      held.wasFetched = true;
      this.#giveUpAfter(held, LIMITS.toolAnswerMs, NOT_ANSWERED);
    }
    return held?.call ?? null;
  }

  /** The run has ended. */
  cancel(): void {
    this.#held?.recorded.resolve([]);
    this.#letGo();
    this.#wakeRunners();
  }

  #letGo(): void {
    if (this.#held?.deadline) clearTimeout(this.#held.deadline);
    this.#held = null;
  }

  #wakeRunners(): void {
    this.#news.resolve();
    this.#news = Promise.withResolvers();
  }

  #giveUpAfter(held: Held, waitMs: number, detail: string): void {
    if (held.deadline) clearTimeout(held.deadline);
    held.deadline = setTimeout(() => this.#end("tools_unavailable", detail), waitMs);
  }

  #end(reason: AbortReason, detail: string): void {
    const loaded = this.#host.current();
    if (!loaded || hasEnded(loaded)) return;
    this.#host.append(
      loaded,
      recordEnding(this.#host.context(loaded), loaded.head, aborted(reason, detail), Date.now()),
    );
  }
}
