import type { Command } from "commander";
import { connect } from "../connect.ts";
import { comparisonDocument } from "../report/comparison-document.ts";
import { comparisonCsv } from "../report/csv.ts";
import { asMarkdown, asText } from "../report/document.ts";
import { formatOf, formatOption } from "../report/flags.ts";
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
      const comparison = await (await connect()).client.compare(id, otherId);
      const render = {
        json: () => JSON.stringify({ comparison }),
        text: () => asText(comparisonDocument(comparison)),
        markdown: () => asMarkdown(comparisonDocument(comparison)),
        csv: () => comparisonCsv(comparison),
        junit: () => comparisonJunit(comparison),
      };
      console.log(render[format]());
    });
}
