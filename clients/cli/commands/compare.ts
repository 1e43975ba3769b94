import type { Command } from "commander";
import { INSTRUCTIONS_SETTING } from "../../../core/protocol/instructions.ts";
import type { Comparison, ReportedSet } from "../../../core/protocol/report.ts";
import type { Client } from "../../../sdk/client.ts";
import { connect } from "../connect.ts";
import { comparisonDocument } from "../report/comparison-document.ts";
import { comparisonCsv } from "../report/csv.ts";
import { asMarkdown, asText, type Block } from "../report/document.ts";
import { emit } from "../report/emit.ts";
import { formatOf, formatOption, outOption } from "../report/flags.ts";
import { htmlReport } from "../report/html.ts";
import { instructionsDiff } from "../report/instructions-diff.ts";
import { comparisonJunit } from "../report/junit.ts";

export function addCompare(program: Command): void {
  program
    .command("compare")
    .summary("tell whether a change really helped")
    .description("Compare two trial sets, task by task. The verdict is said of the second.")
    .argument("<set>", "the one before the change")
    .argument("<other-set>", "the one after it")
    .addOption(formatOption())
    .addOption(outOption())
    .action(async (id: string, otherId: string, { out }: { out?: string }, command: Command) => {
      const format = formatOf(command);
      const { client } = await connect();
      const comparison = await client.compare(id, otherId);
      const document = async () => comparisonDocument(comparison, await instructionsOf(client, comparison));
      const render = {
        json: () => JSON.stringify({ comparison }),
        text: async () => asText(await document()),
        markdown: async () => asMarkdown(await document()),
        csv: () => comparisonCsv(comparison),
        junit: () => comparisonJunit(comparison),
        html: async () => htmlReport(client, { comparison, sets: await setsOf(client, comparison) }),
      };
      await emit(await render[format](), format, out);
    });
}

function setsOf(client: Client, { base, other }: Comparison): Promise<[ReportedSet, ReportedSet]> {
  return Promise.all([client.getTrialSet(base.id), client.getTrialSet(other.id)]);
}

async function instructionsOf(client: Client, comparison: Comparison): Promise<Block[]> {
  if (!comparison.changed_settings.some(({ name }) => name === `settings.${INSTRUCTIONS_SETTING}`)) return [];
  const [before, after] = await setsOf(client, comparison);
  return instructionsDiff(before.trial_set, after.trial_set);
}
