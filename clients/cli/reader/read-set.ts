import pMap from "p-map";
import { briefCauseText } from "../../../core/protocol/cause.ts";
import type { Usage } from "../../../core/protocol/report.ts";
import { NO_USAGE, sumTokens, totalUsage } from "../../../core/protocol/usage.ts";
import type { Client } from "../../../sdk/client.ts";
import { capMicrousd, costMicrousd, noTokenCounts } from "../agent/budget.ts";
import { printable } from "../output.ts";
import { CostCap } from "./cost-cap.ts";
import { type Reader, type ReaderFlags, type ReadResult, readAndStore } from "./read-run.ts";

/** What one command did to a set's failed runs. Each is in exactly one of the four lists. */
export interface SetReading {
  model: string;
  read: string[];
  /** Those that this model had read before. */
  skipped: string[];
  unreadable: { run_id: string; message: string }[];
  /** Those that the cap on cost left no room for. */
  left: string[];
  usage: Usage;
}

/** Has the model read each failed run that it has not read yet. Every reading is stored as soon as it is made. */
export async function readSet(
  client: Client,
  reader: Reader,
  setId: string,
  { concurrency, maxCost }: ReaderFlags,
): Promise<SetReading> {
  const { report } = await client.getTrialSet(setId);
  const earlier = report.readers?.find(({ model }) => model === reader.id) ?? { run_ids: [], usage: NO_USAGE };
  const skipped = new Set(earlier.run_ids);
  const waiting = report.causes.flatMap(({ run_ids }) => run_ids).filter((id) => !skipped.has(id));
  const { pricing, name } = reader.model;
  const costOf = ({ usage = NO_USAGE }: { usage?: Usage }) => (pricing ? costMicrousd(usage, pricing) : 0);
  const cap =
    maxCost === undefined
      ? undefined
      : new CostCap(capMicrousd(maxCost), { spentMicrousd: costOf(earlier), calls: skipped.size });

  const results = new Map<string, ReadResult>();
  // After a failure that any run would meet, no call is started, and those already paid for are still stored.
  const failures: unknown[] = [];
  const readOne = async (runId: string): Promise<{ usage?: Usage }> => {
    if (failures.length > 0) return {};
    try {
      const result = await readAndStore(client, reader, runId);
      results.set(runId, result);
      console.error(printable(`[${results.size}/${waiting.length}] ${runId}: ${resultText(result)}`));
      if (cap && result.usage && sumTokens(result.usage) === null) throw noTokenCounts(name);
      return result;
    } catch (error) {
      failures.push(error);
      return {};
    }
  };
  await pMap(waiting, (runId) => (cap ? cap.spend(() => readOne(runId), costOf) : readOne(runId)), { concurrency });
  if (failures.length > 0) throw failures[0];

  return {
    model: reader.id,
    read: [...results].flatMap(([runId, result]) => ("diagnosis" in result ? runId : [])),
    skipped: [...skipped],
    unreadable: [...results].flatMap(([run_id, result]) =>
      "fault" in result ? { run_id, message: result.fault } : [],
    ),
    left: waiting.filter((runId) => !results.has(runId)),
    usage: totalUsage([...results.values()].map(({ usage }) => usage ?? NO_USAGE)),
  };
}

function resultText(result: ReadResult): string {
  if ("fault" in result) return `nothing was stored. ${result.fault}`;
  const { cause, decided_by } = result.diagnosis;
  return cause ? `${briefCauseText(cause)}, decided by ${decided_by}` : "no cause";
}
