import type { JSONValue, wrapLanguageModel } from "ai";
import { findCredential } from "../core/protocol/credentials.ts";
import { parseHttpUrl } from "../core/protocol/urls.ts";
import type { Adjustment } from "./adjustments.ts";
import { ModelError } from "./error.ts";
import type { Pricing } from "./prices.ts";
import type { Api, Sampling } from "./sampling.ts";

/** A model that is ready to be asked. */
export interface Model {
  provider: string;
  /** The name that its server knows it by. */
  name: string;
  language: Parameters<typeof wrapLanguageModel>[0]["model"];
  /** Which of OpenAI's two APIs is spoken, where there is a choice. */
  api?: Api;
  providerOptions?(sampling: Sampling): Record<string, Record<string, JSONValue>>;
  /** Null when the price is unknown. */
  pricing: Pricing | null;
  /** These must be kept out of every message. */
  secrets: string[];
  /** What its server has turned out to need. Calls add to it. */
  adjustments: Set<Adjustment>;
}

export interface Connection {
  apiKey?: string;
  baseURL?: string;
  fetch: typeof fetch;
}

export interface ModelOptions {
  api?: Api;
  /** What sends the requests, in place of the global fetch. */
  fetch?: typeof fetch;
}

/** The model is named or set up wrongly. Nothing was sent. */
export class ModelSetupError extends Error {}

const MAX_REPLY_MIB = 32;
const MAX_REMEMBERED = 100;
const adjustmentsByModel = new Map<string, Set<Adjustment>>();

/** The lab opens a model anew for each turn, and should not have to learn its server's ways each time. */
export function adjustmentsFor(...identity: (string | undefined)[]): Set<Adjustment> {
  if (adjustmentsByModel.size >= MAX_REMEMBERED) adjustmentsByModel.clear();
  const key = JSON.stringify(identity);
  const adjustments = adjustmentsByModel.get(key) ?? new Set();
  adjustmentsByModel.set(key, adjustments);
  return adjustments;
}

export function splitId(id: string): [provider: string, name: string] {
  const [provider = "", ...name] = id.split("/");
  return [provider.toLowerCase(), name.join("/")];
}

// Errors never quote the URL, since it may hold a key.
export function apiRoot(text: string, what: string, suffix = ""): string {
  const url = parseHttpUrl(text);
  if (!url) {
    throw new ModelSetupError(`${what} must be an http or https URL, such as http://localhost:11434/v1.`);
  }
  if (url.username || url.password || url.search || findCredential(text)) {
    throw new ModelSetupError(`${what} must hold no key, password or query. A key goes in an environment variable.`);
  }
  const root = url.origin + url.pathname.replace(/(?<!\/)\/+$/, "").replace(/\/(?:chat\/completions|responses)$/, "");
  return root.endsWith(suffix) ? root : root + suffix;
}

/** A fetch that follows no redirect, which would be handed an x-api-key header, and reads no endless reply. */
export function guarded(send: typeof fetch = fetch, maxMib = MAX_REPLY_MIB): typeof fetch {
  return async (url, init) => {
    const response = await send(url, { ...init, redirect: "manual" });
    if (!response.body) return response;
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body) {
      bytes += chunk.length;
      if (bytes > maxMib * 2 ** 20) throw new ModelError("rejected", `Its reply is over ${maxMib} MiB.`);
      chunks.push(chunk);
    }
    return new Response(new Blob(chunks), response);
  };
}

/** The options of OpenAI's package. Nothing is stored at the provider. */
export function responsesOptions({ reasoningSummary }: Sampling): Record<string, JSONValue> {
  return { store: false, ...(reasoningSummary === false && { reasoningSummary: null }) };
}

/** The same for a model that the package may not know by name, to which it would otherwise send no effort. */
export function unknownModelOptions(sampling: Sampling): Record<string, JSONValue> {
  return { ...responsesOptions(sampling), ...(sampling.reasoning && { forceReasoning: true }) };
}
