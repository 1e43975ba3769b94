import type { Command } from "commander";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { tableCsv } from "../report/csv.ts";
import { deliverReport, writeFiles } from "../report/deliver.ts";
import { asMarkdown, asText } from "../report/document.ts";
import { emit } from "../report/emit.ts";
import { addReportFlags, formatOf, prepareGate, type ReportFlags } from "../report/flags.ts";
import { setsJunit } from "../report/junit.ts";
import { tableDocument } from "../report/table-document.ts";

import { deliverVariation } from "../report/variation.ts";

export function addReport(program: Command): void {
  const command = program
    .command("report")
    .summary("print a trial set's report, or a table of several")
    .description("Print one set's report, or one private table of several sets against pass^1 to pass^k.")
    .argument("<sets...>", "the ids of trial sets")
    .option("--varied", "print the table of all the sets that run --vary made along with this one");
  addReportFlags(command).action(report);
}

async function report(ids: string[], flags: ReportFlags & { varied?: boolean }, command: Command): Promise<void> {
  const format = formatOf(command);
  if (ids.length > 1 && flags.varied) throw new UsageError("--varied takes any one of the sets.");
  if (ids.length > 1 && (flags.minPass || flags.baseline || flags.forbid))
    throw new UsageError("A gate tests one set, or with --varied, all that were varied together. Name only one.");
  const lab = await connect();
  const sets = await Promise.all(ids.map((id) => lab.client.getTrialSet(id)));
  const [only] = sets;
  if (only && sets.length === 1) {
    const { id, variation } = only.trial_set;
    if (flags.varied && !variation) throw new UsageError(`${id} was not made by run --vary. Leave out --varied.`);
    const gate = await prepareGate(lab.client, flags, only.trial_set);
    if (flags.varied) return deliverVariation(lab, await lab.client.getVariation(id), format, flags, gate);
    return deliverReport(lab, only, format, flags, gate);
  }

  if (format === "html") {
    throw new UsageError(
      "An HTML report shows one set, or with --varied, all that were varied together. For two sets, use compare --format html.",
    );
  }
  const render = {
    json: () => JSON.stringify({ reports: sets }),
    text: () => asText(tableDocument(sets)),
    markdown: () => asMarkdown(tableDocument(sets)),
    csv: () => tableCsv(sets),
    junit: () => setsJunit(sets),
  };
  await emit(render[format](), format, flags.out);
  await writeFiles(lab, sets, flags);
}
