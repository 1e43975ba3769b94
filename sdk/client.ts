import type { Receipt } from "../core/protocol/action.ts";
import type { BisectionRequest } from "../core/protocol/bisection.ts";
import { API_KEY_PATTERN } from "../core/protocol/credentials.ts";
import type { Finding, Opinion, RuleResults } from "../core/protocol/diagnosis.ts";
import type { FinishedRun, ImportedRun } from "../core/protocol/finished-run.ts";
import { asciiJson, type JsonObject } from "../core/protocol/json.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import type { Login } from "../core/protocol/login.ts";
import type { ReadingRequest } from "../core/protocol/review-requests.ts";
import { runMcpUrl } from "../core/protocol/routes/runs.ts";
import type { Rule } from "../core/protocol/rules.ts";
import type { AbortReply, AbortRequest, StartReply, StartRequest } from "../core/protocol/run.ts";
import type { NextCallReply, ToolAnswer } from "../core/protocol/tool-calls.ts";
import type { Annotation, AnnotationRequest } from "../core/protocol/trace.ts";
import type { TrialSet, TrialSetChange, TrialSetRequest } from "../core/protocol/trial-set.ts";
import { isLoopback, parseOrigin } from "../core/protocol/urls.ts";
import PACKAGE from "../package.json" with { type: "json" };
import type { LogContent } from "../scenarios/logs/wire.ts";
import type { DatasetContent, Derivation } from "../scenarios/tau/wire.ts";
import { ConfigurationError } from "./errors.ts";
import { ReviewClient } from "./review-client.ts";
import { savedLogin } from "./saved-login.ts";
import { Transport, type TransportOptions } from "./transport.ts";
import { type Action, API, type Dataset, type Diagnosis } from "./wire.ts";

export const VERSION: string = PACKAGE.version;

/** The SDK names itself, because Cloudflare's browser check rejects the default User-Agent of some libraries. */
export const USER_AGENT = `tavernbench-typescript/${VERSION}`;

/** For a request that may wait for a judge. */
const JUDGE_TIMEOUT_MS = 10 * 60_000;

export interface ClientOptions extends TransportOptions {
  /** The lab's origin, with no path, such as `https://lab.example.com`. Plain `http` is allowed only on loopback. */
  host: string;
  /** An API key from the lab's Account page: `tb_` followed by 32 lowercase hex digits. */
  apiKey: string;
}

/**
 * Plays and reviews runs with an API key. Each request returns a reply of the documented shape or throws a
 * `TavernBenchError`. Transient failures are retried, and a retried write is applied only once.
 */
export class Client extends ReviewClient {
  /** Throws a `ConfigurationError` if the host or the key is malformed. It sends no request. */
  constructor(options: ClientOptions) {
    const headers = {
      Authorization: `Bearer ${checkedKey(options.apiKey)}`,
      "User-Agent": USER_AGENT,
    };
    super(new Transport(checkedOrigin(options.host), headers, options));
  }

  /**
   * Creates a client from TAVERNBENCH_HOST and TAVERNBENCH_API_KEY in `env`, which is `process.env` in Node. With no
   * key, it uses the login that `tavernbench login` saved for that host. Throws a `ConfigurationError` if there is none.
   */
  static fromEnv(env: Record<string, string | undefined>, options: TransportOptions = {}): Client {
    const { TAVERNBENCH_HOST: host } = env;
    const apiKey = host && (env.TAVERNBENCH_API_KEY || savedLogin(checkedOrigin(host), env));
    if (!host || !apiKey)
      throw new ConfigurationError(
        "Set both TAVERNBENCH_HOST and TAVERNBENCH_API_KEY, or set the host and run tavernbench login.",
      );
    return new Client({ ...options, host, apiKey });
  }

  /** Tells whose login this client uses. An ordinary API key is refused. */
  getLogin(): Promise<Login> {
    return this.transport.send(API.getLogin);
  }

  /** Revokes the login that this client uses, and ends its active runs unscored. */
  async logOut(): Promise<void> {
    await this.transport.send(API.logOut);
  }

  /**
   * Starts a run in a fresh world. If the account is at its quota of active runs, this waits up to `patienceMs` for one
   * to end. Aborting `signal` ends the wait at the next refusal, but does not cancel a request.
   */
  startRun(body: StartRequest, signal?: AbortSignal): Promise<StartReply> {
    return this.transport.send(API.startRun, { body, signal });
  }

  /** Starts a new run from the state just before action `actionSequence` (counted from 1) of the ended run `id`. */
  fork(id: string, actionSequence: number, fields: StartRequest = {}): Promise<StartReply> {
    return this.startRun({ ...fields, fork_of: { run_id: id, action_sequence: actionSequence } });
  }

  /**
   * Creates a token that can be used instead of the API key for this run only. It can read the run, act, annotate, and
   * abort without giving a reason. `instructions` are added to the briefing that its holder reads.
   */
  async createToken(id: string, body: { instructions?: string } = {}): Promise<string> {
    return (await this.transport.send(API.createToken, { id, body })).token;
  }

  /** The address of the run's own MCP server, whose tools are the scenario's. It takes the run's token. */
  mcpUrl(id: string): string {
    return runMcpUrl(this.host, id);
  }

  /** Plans repeated trials of one configuration. It starts no runs: play each trial with `startRun`. */
  async createTrialSet(body: TrialSetRequest): Promise<TrialSet> {
    return (await this.transport.send(API.createTrialSet, { body })).trial_set;
  }

  /** Replaces a trial set's label, or the budget that it has recorded for its runner. */
  async changeTrialSet(id: string, body: TrialSetChange): Promise<TrialSet> {
    return (await this.transport.send(API.changeTrialSet, { id, body })).trial_set;
  }

  /**
   * Has the lab replay, grade and store up to 20 finished runs in a set whose origin is "import". Sending a run again
   * stores nothing more, and gives the same reply.
   */
  async importRuns(id: string, runs: FinishedRun[]): Promise<ImportedRun[]> {
    return (await this.transport.send(API.importRuns, { id, body: { runs }, timeoutMs: JUDGE_TIMEOUT_MS })).runs;
  }

  /**
   * Takes one action, and returns its receipt. An invalid or refused action does not throw: it is recorded, and the
   * receipt's `response` holds the failure.
   */
  act(id: string, action: Action): Promise<Receipt> {
    return this.transport.send(API.act, { id, body: action });
  }

  /** Calls a tool from the run's briefing. `toolArguments` may be JSON text, exactly as a model produced it. */
  callTool(id: string, name: string, toolArguments: JsonObject | string = {}): Promise<Receipt> {
    return this.act(id, { action: "call_tool", name, arguments: toolArguments });
  }

  /** Sends a message to the user, in a scenario that has one. The reply is the receipt's `observation.message`. */
  respond(id: string, content: string): Promise<Receipt> {
    return this.act(id, { action: "respond", content });
  }

  /**
   * For the runner of a team's own tools: answers the last call, if there was one, and waits a few seconds for the next.
   * Repeat it until the reply says that the run has ended.
   */
  nextToolCall(id: string, answer?: ToolAnswer): Promise<NextCallReply> {
    return this.transport.send(API.nextToolCall, { id, body: { answer } });
  }

  /**
   * Checks an ended run against `rules`, and stores nothing. Without them, it has the lab's judge decide the run's own
   * rules, once, and the diagnosis and the report then follow that.
   */
  checkRules(id: string, rules?: Rule[]): Promise<RuleResults> {
    return this.transport.send(API.checkRules, { id, body: { rules }, timeoutMs: JUDGE_TIMEOUT_MS });
  }

  /** Stores a model's opinion of an ended run as a finding, replacing that model's earlier opinion of it. */
  async addOpinion(id: string, body: Opinion): Promise<Finding> {
    return (await this.transport.send(API.addOpinion, { id, body })).finding;
  }

  /**
   * Has the lab check a model's candidates against the trace, and keep those that hold in place of that model's earlier
   * reading. Returns the diagnosis, whose cause may now be the model's.
   */
  addReading(id: string, body: ReadingRequest): Promise<Diagnosis> {
    return this.transport.send(API.addReading, { id, body });
  }

  /**
   * Has the lab estimate from one agent's ended forks where a failed run was lost, and keep that in place of any earlier
   * estimate. Returns the diagnosis, with its `bisection`.
   */
  addBisection(id: string, body: BisectionRequest): Promise<Diagnosis> {
    return this.transport.send(API.addBisection, { id, body });
  }

  /**
   * Uploads a data set. Uploading the same content again returns the same data set. Throws a `ConfigurationError`,
   * before sending anything, if the content is too large.
   */
  async addDataset(content: DatasetContent | Derivation | LogContent): Promise<Dataset> {
    // The JSON is escaped to ASCII, so that cutting it into parts never splits a character.
    const text = asciiJson(content);
    const partCount = Math.ceil(text.length / LIMITS.datasetPartChars);
    if (partCount > LIMITS.datasetParts) {
      throw new ConfigurationError(
        `A data set can have ${(LIMITS.datasetParts * LIMITS.datasetPartChars) / 1e6} MB of JSON, and this has more.`,
      );
    }
    const parts = [];
    for (let index = 0; index < partCount; index++) {
      const body = { text: text.slice(index * LIMITS.datasetPartChars, (index + 1) * LIMITS.datasetPartChars) };
      parts.push((await this.transport.send(API.addDatasetPart, { body })).part);
    }
    return (await this.transport.send(API.addDataset, { body: { parts } })).dataset;
  }

  /** Annotates an action of an active run. Unlike a review note, an annotation becomes part of the sealed trace. */
  async annotate(id: string, body: AnnotationRequest): Promise<Annotation> {
    return (await this.transport.send(API.annotate, { id, body })).annotation;
  }

  /** Ends an active run early, and returns the run with its outcome. */
  abort(id: string, body: AbortRequest = {}): Promise<AbortReply> {
    return this.transport.send(API.abort, { id, body });
  }
}

function checkedKey(apiKey: string): string {
  const key = String(apiKey).trim();
  if (!API_KEY_PATTERN.test(key)) throw new ConfigurationError("An API key is tb_ and 32 lowercase hex digits.");
  return key;
}

/**
 * Returns the origin of `host`, or throws a `ConfigurationError` if it is not a bare and secure origin. The error never
 * quotes the host, since a password or the key may have been pasted there by mistake.
 */
export function checkedOrigin(host: string): string {
  const origin = parseOrigin(host);
  if (!origin) throw new ConfigurationError("The host must be a bare origin, such as https://lab.example.com.");
  if (origin.startsWith("http:") && !isLoopback(new URL(origin))) {
    throw new ConfigurationError("The host must use https, unless it is on loopback: http would expose the key.");
  }
  return origin;
}
