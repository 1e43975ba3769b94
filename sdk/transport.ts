import { findCredential } from "../core/protocol/credentials.ts";
import { randomHex } from "../core/protocol/digest.ts";
import { ErrorReply } from "../core/protocol/failure.ts";
import { tryParseJson } from "../core/protocol/parse-json.ts";
import type { BodyOf, QueryOf, ReplyOf, Route } from "../core/protocol/routes.ts";
import { ConfigurationError, ProtocolError, type TavernBenchError, TransportError, TypedError } from "./errors.ts";

export interface TransportOptions {
  /** The time limit for each attempt, including reading the reply's body. The default is 15 seconds. */
  timeoutMs?: number;
  /** How many times to retry after a lost connection, a timeout or a retryable failure. The default is 4. */
  retries?: number;
  /**
   * The total time that a request may spend waiting out the lab's rate limits and quotas. These waits do not count as
   * retries. The default is 35 minutes, or 0 when `retries` is 0.
   */
  patienceMs?: number;
  /** Called with the lab's refusal before each wait for a rate limit or a quota. */
  onWait?(refusal: TypedError): void;
  /** The function that sends requests. The default is the global `fetch`. */
  fetch?: typeof fetch;
}

/** The arguments of one request. The ids fill the placeholders of the same names in the route's path. */
export interface Call<R extends Route> {
  id?: string;
  other_id?: string;
  note_id?: string;
  query?: QueryOf<R>;
  body?: BodyOf<R>;
  /** Once aborted, the next refusal for a rate limit or a quota is thrown instead of being waited out. */
  signal?: AbortSignal;
  /** The default time limit for each attempt, for a route that is slower than most. */
  timeoutMs?: number;
}

type Attempt = { ok: true; reply: unknown } | { ok: false; error: TavernBenchError; retry: boolean; waitMs?: number };

const DEFAULT_TIMEOUT_MS = 15_000;
/** The default patience is long enough for abandoned runs to end and stop counting against the quota. */
const DEFAULT_PATIENCE_MS = 35 * 60_000;
const FIRST_BACKOFF_MS = 250;
/** If the next wait would be longer than this, the error is thrown so that the caller can decide what to do. */
const MAX_WAIT_MS = 60_000;
const GATEWAY_STATUSES = [429, 502, 503, 504];

/** Sends all of the SDK's requests, and handles their timeouts, retries and idempotency keys. */
export class Transport {
  readonly origin: string;
  readonly #headers: Record<string, string>;
  readonly #options: TransportOptions;

  constructor(origin: string, headers: Record<string, string>, options: TransportOptions) {
    this.origin = origin;
    this.#headers = headers;
    const { timeoutMs, retries, patienceMs, onWait, fetch } = options;
    this.#options = { timeoutMs, retries, patienceMs, onWait, fetch };
  }

  /** Calls a route, and returns a reply that matches the route's schema or throws a `TavernBenchError`. */
  async send<R extends Route>(route: R, call: Call<R> = {}): Promise<ReplyOf<R>> {
    const url = this.#url(route, call);
    const timeoutMs = this.#options.timeoutMs ?? call.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const init: RequestInit = {
      method: route.method,
      // Following a redirect could send the API key to another host.
      redirect: "manual",
      body: call.body === undefined ? undefined : JSON.stringify(call.body),
      headers: {
        ...this.#headers,
        ...(call.body !== undefined && { "Content-Type": "application/json" }),
        // All attempts share one key, so that the lab applies the write only once.
        ...(route.method === "POST" && {
          "Idempotency-Key": randomHex(16),
          // The lab may wait for a simulated user both before and after the action, so each wait gets a third of the
          // timeout.
          Prefer: `wait=${Math.ceil(timeoutMs / 3000)}`,
        }),
      },
    };

    let { retries = 4, patienceMs = retries === 0 ? 0 : DEFAULT_PATIENCE_MS } = this.#options;
    for (let retried = 0; ; ) {
      const attempt = await this.#attempt(url, init, timeoutMs);
      if (attempt.ok) return checkedReply(route, attempt.reply);
      const refusal = attempt.error instanceof TypedError ? attempt.error : null;
      // The simulated user is still replying. The lab has already waited, so this needs no backoff and uses no retry.
      // The loop is bounded because the lab ends the run if the user never answers.
      if (refusal?.code === "user_pending") continue;
      // No Idempotency-Key covers these, so their own first attempt can be the reason why a retry is refused.
      const isUncovered = route.method === "DELETE" || route.takesPassword;
      if (refusal && !attempt.retry && retried > 0 && isUncovered) refusal.mayHaveApplied = true;
      const waitMs = attempt.waitMs ?? FIRST_BACKOFF_MS * 2 ** retried * (0.5 + Math.random() / 2);
      if (!attempt.retry || waitMs > MAX_WAIT_MS) throw attempt.error;
      if (refusal?.code === "rate_limited") {
        patienceMs -= waitMs;
        if (patienceMs < 0 || call.signal?.aborted) throw refusal;
        this.#options.onWait?.(refusal);
      } else if (retried++ >= retries) throw attempt.error;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
  }

  #url<R extends Route>(
    { path }: R,
    { query, body: _body, signal: _signal, timeoutMs: _timeoutMs, ...ids }: Call<R>,
  ): URL {
    if (findCredential(JSON.stringify([ids, query]))) {
      throw new ConfigurationError("That looks like a key, which must not go into a URL.");
    }
    const filled = path.replace(/\{(\w+)\}/g, (_match, name: keyof typeof ids) => {
      const id = ids[name] ?? "";
      if (!/^[\w-]+$/.test(id)) throw new ConfigurationError("An id is letters, digits, - and _.");
      return id;
    });
    const url = new URL(filled, this.origin);
    for (const [name, value] of Object.entries(query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }

  async #attempt(url: URL, init: RequestInit, timeoutMs: number): Promise<Attempt> {
    const { fetch: send = fetch } = this.#options;
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const response = await send(url, { ...init, signal });
      return interpret(response, await response.text());
    } catch (cause) {
      const why = signal.aborted ? `No reply within ${timeoutMs / 1000} s from` : "Could not reach";
      const code = (cause as { cause?: { code?: unknown } } | null)?.cause?.code;
      const error = new TransportError(`${why} ${this.origin}${typeof code === "string" ? ` (${code})` : ""}.`, {
        cause,
      });
      return { ok: false, error, retry: true };
    }
  }
}

function interpret({ status, type, headers }: Response, text: string): Attempt {
  if (String(type) === "opaqueredirect" || (status >= 300 && status < 400)) {
    const error = new ProtocolError(
      "The host answered with a redirect, which is never followed. Use the lab's own origin.",
    );
    return { ok: false, error, retry: false };
  }
  const reply = tryParseJson(text);
  if (status === 200 && reply !== undefined) return { ok: true, reply };

  const waitMs = Number(headers.get("Retry-After")) * 1000 || undefined;
  const refusal = ErrorReply.safeParse(reply).data?.error;
  if (refusal)
    return {
      ok: false,
      error: new TypedError(status, refusal, headers.get("X-Request-Id")),
      retry: refusal.retryable,
      waitMs,
    };
  // The body is not quoted, because a proxy's error page can echo the request's headers, including the key.
  const error = new ProtocolError(
    `The host answered HTTP ${status}, but not as a lab does. A proxy may be in the way.`,
  );
  return { ok: false, error, retry: GATEWAY_STATUSES.includes(status), waitMs };
}

function checkedReply<R extends Route>(route: R, reply: unknown): ReplyOf<R> {
  const issue = route.reply.safeParse(reply).error?.issues[0];
  if (issue)
    throw new ProtocolError(
      `The reply to ${route.method} ${route.path} is wrong at "${issue.path.join(".")}": ${issue.message}.`,
    );
  // The original is returned because zod's copy drops unknown fields and `__proto__` keys, which the seal covers.
  return reply as ReplyOf<R>;
}
