import type { Receipt } from "../core/protocol/action.ts";
import { API_KEY_PATTERN } from "../core/protocol/credentials.ts";
import type { Finding, Opinion } from "../core/protocol/diagnosis.ts";
import { asciiJson, type JsonObject } from "../core/protocol/json.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import type { AbortReply, AbortRequest, StartReply, StartRequest } from "../core/protocol/run.ts";
import type { Annotation, AnnotationRequest } from "../core/protocol/trace.ts";
import type { TrialSet, TrialSetRequest } from "../core/protocol/trial-set.ts";
import PACKAGE from "../package.json" with { type: "json" };
import type { DatasetContent, Derivation } from "../scenarios/tau/wire.ts";
import { ConfigurationError } from "./errors.ts";
import { ReviewClient } from "./review-client.ts";
import { Transport, type TransportOptions } from "./transport.ts";
import type { Action, Dataset } from "./wire.ts";
import { API } from "./wire.ts";

export const VERSION: string = PACKAGE.version;

/** Cloudflare's browser check turns some libraries' default agents away. */
export const USER_AGENT = `tavernbench-typescript/${VERSION}`;

export interface ClientOptions extends TransportOptions {
  /** A bare origin. `http` is allowed on loopback only. */
  host: string;
  apiKey: string;
}

/** Plays and reviews runs with an API key. */
export class Client extends ReviewClient {
  constructor(options: ClientOptions) {
    const headers = {
      Authorization: `Bearer ${checkedKey(options.apiKey)}`,
      "User-Agent": USER_AGENT,
    };
    super(new Transport(checkedOrigin(options.host), headers, options));
  }

  /** Reads TAVERNBENCH_HOST and TAVERNBENCH_API_KEY from `env`, which is `process.env` in Node. */
  static fromEnv(env: Record<string, string | undefined>, options: TransportOptions = {}): Client {
    const { TAVERNBENCH_HOST: host, TAVERNBENCH_API_KEY: apiKey } = env;
    if (!host || !apiKey) throw new ConfigurationError("Set both TAVERNBENCH_HOST and TAVERNBENCH_API_KEY.");
    return new Client({ ...options, host, apiKey });
  }

  /** At the quota of active runs it waits for a place, until `signal` says to stop. */
  startRun(body: StartRequest, signal?: AbortSignal): Promise<StartReply> {
    return this.transport.send(API.startRun, { body, signal });
  }

  /** Starts a run in the state just before an action of an ended one. */
  fork(id: string, actionSequence: number, fields: StartRequest = {}): Promise<StartReply> {
    return this.startRun({ ...fields, fork_of: { run_id: id, action_sequence: actionSequence } });
  }

  /** Stands in for the key, on this run alone: reading it, acting, annotating and a plain abort. */
  async createToken(id: string): Promise<string> {
    return (await this.transport.send(API.createToken, { id, body: {} })).token;
  }

  async createTrialSet(body: TrialSetRequest): Promise<TrialSet> {
    return (await this.transport.send(API.createTrialSet, { body })).trial_set;
  }

  /** A mistake in the action is not thrown. It is in the receipt's `response`. */
  act(id: string, action: Action): Promise<Receipt> {
    return this.transport.send(API.act, { id, body: action });
  }

  /** `toolArguments` may be JSON text, exactly as a model produced it. */
  callTool(id: string, name: string, toolArguments: JsonObject | string = {}): Promise<Receipt> {
    return this.act(id, { action: "call_tool", name, arguments: toolArguments });
  }

  /** Writes to the user, in a scenario that has one. The reply is the receipt's `observation.message`. */
  respond(id: string, content: string): Promise<Receipt> {
    return this.act(id, { action: "respond", content });
  }

  async addOpinion(id: string, body: Opinion): Promise<Finding> {
    return (await this.transport.send(API.addOpinion, { id, body })).finding;
  }

  /** Uploads a data set in parts. The same content gives the same one. */
  async addDataset(content: DatasetContent | Derivation): Promise<Dataset> {
    // In ASCII, so that no cut splits a character.
    const text = asciiJson(content);
    const count = Math.ceil(text.length / LIMITS.datasetPartChars);
    if (count > LIMITS.datasetParts) {
      throw new ConfigurationError(
        `A data set can have ${(LIMITS.datasetParts * LIMITS.datasetPartChars) / 1e6} MB of JSON, and this has more.`,
      );
    }
    const parts = [];
    for (let index = 0; index < count; index++) {
      const body = { text: text.slice(index * LIMITS.datasetPartChars, (index + 1) * LIMITS.datasetPartChars) };
      parts.push((await this.transport.send(API.addDatasetPart, { body })).part);
    }
    return (await this.transport.send(API.addDataset, { body: { parts } })).dataset;
  }

  async annotate(id: string, body: AnnotationRequest): Promise<Annotation> {
    return (await this.transport.send(API.annotate, { id, body })).annotation;
  }

  abort(id: string, body: AbortRequest = {}): Promise<AbortReply> {
    return this.transport.send(API.abort, { id, body });
  }
}

function checkedKey(apiKey: string): string {
  const key = String(apiKey).trim();
  if (!API_KEY_PATTERN.test(key)) throw new ConfigurationError("An API key is tb_ and 32 lowercase hex digits.");
  return key;
}

// The host is never quoted, since a mistake can put a password or the key there.
export function checkedOrigin(host: string): string {
  const url = URL.canParse(host) ? new URL(host) : null;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.href !== `${url.origin}/`) {
    throw new ConfigurationError("The host must be a bare origin, such as https://lab.example.com.");
  }
  if (url.protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new ConfigurationError("The host must use https, unless it is on loopback: http would expose the key.");
  }
  return url.origin;
}
