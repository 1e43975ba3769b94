import { decisiveAction } from "../../../core/protocol/diagnosis.ts";
import type { Report, ReportedSet } from "../../../core/protocol/report.ts";
import { runPath, trialSetPath } from "../../../core/protocol/site-paths.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import type { VariedComparison } from "../../../core/protocol/variation.ts";
import { TypedError } from "../../../sdk/errors.ts";
import { writePrivateFile } from "../../formats/files.ts";
import type { Lab } from "../connect.ts";
import { exportRuns } from "../export-runs.ts";
import { trialsCsv } from "./csv.ts";
import { asMarkdown, asText, type Block, type Example } from "./document.ts";
import { emit, emitGated, type Renderers } from "./emit.ts";
import { linkedExamples } from "./fix-blocks.ts";
import type { Format, ReportFlags } from "./flags.ts";
import { checkGate, type Gate, type GateResult, gateDocument, outageResult } from "./gate.ts";
import { htmlReport } from "./html.ts";
import { setsJunit } from "./junit.ts";
import { setDocument } from "./set-document.ts";

const CAUSES_EXPLAINED = 3;

/** Prints one set's report, writes the files that were asked for, and sets the exit code if the gate fails. */
export async function deliverReport(
  lab: Lab,
  reported: ReportedSet,
  format: Format,
  flags: ReportFlags,
  gate: Gate | null,
): Promise<void> {
  const result = gate && checkGate(reported, gate);
  const gateBlocks = result ? gateDocument(result) : [];
  const document = async () => [...setDocument(reported, await examplesOf(lab, reported.report)), ...gateBlocks];
  const render: Renderers = {
    json: () => JSON.stringify({ ...reported, gate: result ?? undefined }),
    text: () => reportText(lab, reported, gateBlocks),
    markdown: async () => asMarkdown(await document()),
    csv: () => trialsCsv(reported),
    junit: () => setsJunit([reported], result),
    html: () => htmlReport(lab.client, { sets: [reported], gate: result }),
  };
  await emitGated(await render[format](), format, flags.out, result);
  await writeFiles(lab, [reported], flags, result);
}

export async function reportText(lab: Lab, reported: ReportedSet, more: Block[]): Promise<string> {
  const links = new Map<string, string>();
  for (const { run_id, action_sequence } of linkedExamples(reported.report))
    links.set(run_id, await lab.link(runPath(run_id, action_sequence)));
  const blocks = [...setDocument(reported, await examplesOf(lab, reported.report), links), ...more];
  return `${asText(blocks)}\n\nOn the site: ${await lab.link(trialSetPath(reported.trial_set.id))}`;
}

/**
 * Reports a failed gate when the lab stops answering mid-set. There is no report then, but CI still needs the reason.
 */
export async function deliverOutage(
  trial_set: TrialSet,
  message: string,
  format: Format,
  { junit, out }: ReportFlags,
  gate: Gate | null,
): Promise<void> {
  const result = outageResult(message);
  if (gate && format === "json") await emit(JSON.stringify({ trial_set, report: null, gate: result }), format, out);
  if (format === "junit") await emit(setsJunit([], result), format, out);
  if (junit !== undefined) await writePrivateFile(junit, `${setsJunit([], result)}\n`);
}

export async function writeFiles(
  { client }: Lab,
  sets: ReportedSet[],
  { junit, exportFailed }: ReportFlags,
  gate?: GateResult | null,
  comparisons?: VariedComparison[],
): Promise<void> {
  if (junit !== undefined) await writePrivateFile(junit, `${setsJunit(sets, gate, comparisons)}\n`);
  const failed = sets.flatMap(({ report }) => [
    ...report.causes.flatMap(({ run_ids }) => run_ids),
    ...report.tasks.flatMap(({ trials }) =>
      trials.flatMap(({ run_id, recorded_verdict }) => (recorded_verdict === "failed" && run_id) || []),
    ),
  ]);
  if (exportFailed !== undefined) await exportRuns(client, failed, exportFailed);
}

/** Fetches one run's diagnosis for each main cause. If the lab refuses one, its error message is shown instead. */
async function examplesOf({ client, link }: Lab, { causes, findings = [] }: Report): Promise<Map<string, Example>> {
  const examples = new Map<string, Example>();
  for (const {
    code,
    run_ids: [runId = ""],
  } of [...causes, ...findings].slice(0, CAUSES_EXPLAINED)) {
    try {
      const diagnosis = await client.diagnosis(runId);
      // A log's run has findings and no cause.
      const finding = diagnosis.cause ? undefined : diagnosis.findings.find((one) => one.code === code);
      const path = runPath(runId, finding?.action_sequence ?? decisiveAction(diagnosis));
      examples.set(code, { summary: finding?.message ?? diagnosis.summary, link: await link(path) });
    } catch (error) {
      if (!(error instanceof TypedError)) throw error;
      examples.set(code, { summary: error.message });
    }
  }
  return examples;
}
