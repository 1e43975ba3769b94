import type { Command } from "commander";
import { INSTRUCTIONS_SETTING } from "../../../core/protocol/instructions.ts";
import type { Comparison } from "../../../core/protocol/report.ts";
import type { Client } from "../../../sdk/client.ts";
import { connect } from "../connect.ts";
import { comparisonDocument } from "../report/comparison-document.ts";
import { comparisonCsv } from "../report/csv.ts";
import { asMarkdown, asText, type Block } from "../report/document.ts";
import { formatOf, formatOption } from "../report/flags.ts";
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
    .action(async (id: string, otherId: string, _options: object, command: Command) => {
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
      };
      console.log(await render[format]());
    });
}

async function instructionsOf(client: Client, { base, other, changed_settings }: Comparison): Promise<Block[]> {
  if (!changed_settings.some(({ name }) => name === `settings.${INSTRUCTIONS_SETTING}`)) return [];
  const [before, after] = await Promise.all([client.getTrialSet(base.id), client.getTrialSet(other.id)]);
  return instructionsDiff(before.trial_set, after.trial_set);
}
