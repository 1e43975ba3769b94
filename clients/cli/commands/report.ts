import type { Command } from "commander";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { tableCsv } from "../report/csv.ts";
import { deliverReport, writeFiles } from "../report/deliver.ts";
import { asMarkdown, asText } from "../report/document.ts";
import { addReportFlags, formatOf, prepareGate, type ReportFlags } from "../report/flags.ts";
import { setsJunit } from "../report/junit.ts";
import { tableDocument } from "../report/set-document.ts";

export function addReport(program: Command): void {
  const command = program
    .command("report")
    .summary("print a trial set's report, or a table of several")
    .description("Print one set's report, or one private table of several sets against pass^1 to pass^k.")
    .argument("<sets...>", "the ids of trial sets");
  addReportFlags(command).action(report);
}

async function report(ids: string[], flags: ReportFlags, command: Command): Promise<void> {
  const format = formatOf(command);
  if (ids.length > 1 && (flags.minPass || flags.baseline || flags.forbid))
    throw new UsageError("A gate tests one set. Name only that one.");
  const lab = await connect();
  const sets = await Promise.all(ids.map((id) => lab.client.getTrialSet(id)));
  const [only] = sets;
  if (only && sets.length === 1)
    return deliverReport(lab, only, format, flags, await prepareGate(lab.client, flags, only.trial_set));

  const render = {
    json: () => JSON.stringify({ reports: sets }),
    text: () => asText(tableDocument(sets)),
    markdown: () => asMarkdown(tableDocument(sets)),
    csv: () => tableCsv(sets),
    junit: () => setsJunit(sets),
  };
  console.log(render[format]());
  await writeFiles(lab, sets, flags);
}
