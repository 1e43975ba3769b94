import pMap from "p-map";
import { isScored } from "../../../core/analysis/tally.ts";
import { hasToolFaults } from "../../../core/protocol/stress.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { domainOf } from "../../../scenarios/tau/builds.ts";
import type { EditionName } from "../../../scenarios/tau/wire.ts";
import type { Client } from "../../../sdk/client.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { writeJsonFile, writePrivateFile } from "../../formats/files.ts";
import { firstEditionResult } from "../../formats/results/write-first-edition.ts";
import { secondEditionResults, simulationEntry } from "../../formats/results/write-second-edition.ts";
import { UsageError } from "../errors.ts";
import { EXPORTS_AT_ONCE } from "../export-runs.ts";
import { notice } from "../output.ts";

const TITLES: Record<EditionName, string> = { "tau-bench": "τ-bench", "tau2-bench": "τ²-bench" };

/** Writes a set's scored runs as one results file of its own edition of τ-bench. */
export async function exportResults(client: Client, id: string, out: string, edition: EditionName): Promise<string[]> {
  const { trial_set, report } = await client.getTrialSet(id);
  const own = domainOf(trial_set.scenario)?.edition.name;
  if (own !== edition) {
    const [what, advice] = own
      ? [`a ${TITLES[own]} set`, `Use --format ${own}`]
      : [trial_set.scenario_id, "Leave out --format to export its evidence"];
    throw new UsageError(`${TITLES[edition]}'s format has no place for ${what}. ${advice}.`);
  }
  if (hasToolFaults(trial_set.stress)) {
    throw new UsageError(
      `${TITLES[edition]}'s format cannot mark an injected fault, so its grader would replay a failed call as if it had run. Leave out --format to export the evidence.`,
    );
  }
  if (!report.complete) {
    const why = edition === "tau-bench" ? ", which τ-bench would count as failures" : "";
    notice(`Left out ${counted(report.missing.length, "trial")} with no score${why}.`);
  }
  const scored = report.tasks.flatMap(({ trials }) => trials.filter(isScored).flatMap(({ run_id }) => run_id ?? []));
  const convertEach = <Entry>(convert: (evidence: EvidenceExport) => Entry) =>
    pMap(scored, async (runId) => convert(await client.export(runId)), { concurrency: EXPORTS_AT_ONCE });
  if (edition === "tau-bench") await writeJsonFile(out, await convertEach(firstEditionResult));
  else if (scored.length === 0) throw new UsageError("The set has no scored run to write.");
  else await writePrivateFile(out, secondEditionResults(trial_set, await convertEach(simulationEntry)));
  return [out];
}
