import type { Usage } from "../../../core/protocol/report.ts";
import { ask } from "../../../models/ask.ts";
import type { Model } from "../../../models/connection.ts";
import { ModelError } from "../../../models/error.ts";
import { flatPrice } from "../../../models/prices.ts";
import { readRun } from "../../../models/reader.ts";
import { DEFAULT_RETRIES } from "../../../models/retry.ts";
import type { Client } from "../../../sdk/client.ts";
import type { Diagnosis } from "../../../sdk/wire.ts";
import { unknownPrice } from "../agent/budget.ts";
import { openModel } from "../agent/model.ts";
import { AgentError } from "../errors.ts";

export interface ReaderFlags {
  model: string;
  baseUrl?: string;
  price?: [input: number, output: number];
  maxCost?: number;
  maxRetries?: number;
  concurrency: number;
}

export interface Reader {
  /** The name that its readings are kept under, which is the one that the user typed. */
  id: string;
  model: Model;
  retries: number;
}

/** Holds the diagnosis with the new reading, or else why nothing was stored. */
export type ReadResult = { usage?: Usage } & ({ diagnosis: Diagnosis } | { fault: string });

export async function openReader({ model: id, baseUrl, price, maxCost, maxRetries }: ReaderFlags): Promise<Reader> {
  const opened = await openModel(id, baseUrl);
  const model = price ? { ...opened, pricing: flatPrice(...price) } : opened;
  if (maxCost !== undefined && !model.pricing) throw unknownPrice(model.name);
  return { id, model, retries: maxRetries ?? DEFAULT_RETRIES };
}

/**
 * Has the model read one run, and sends its candidates to the lab. The call is made with the user's key, and not by the
 * lab. It throws if the model would fail on any other run too.
 */
export async function readAndStore(client: Client, { id, model, retries }: Reader, runId: string): Promise<ReadResult> {
  const { run, trace, review } = await client.export(runId);
  if (!review?.diagnosis) return { fault: "The lab could not diagnose the run." };
  const onWait = (error: ModelError) => {
    if (error.fault === "unreachable") throw error;
  };
  const options = { retries, signal: new AbortController().signal, onWait };
  try {
    const answer = await readRun({ run, trace, diagnosis: review.diagnosis }, (asked) => ask(model, asked, options));
    if ("fault" in answer) return answer;
    return { usage: answer.usage, diagnosis: await client.addReading(runId, { model: id, ...answer }) };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    if (["context_overflow", "rejected", "slow"].includes(error.fault)) return { fault: error.message };
    throw new AgentError(`${model.name} could not be asked. ${error.message}`);
  }
}
