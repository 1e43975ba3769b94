import { variationPath } from "../../../core/protocol/site-paths.ts";
import type { Variation } from "../../../core/protocol/variation.ts";
import {
  newGroups,
  variationColumns,
  variationNotes,
  variationRows,
} from "../../../core/protocol/variation-wording.ts";
import { counted } from "../../../core/protocol/wording.ts";
import type { Lab } from "../connect.ts";
import { conditionsText } from "./conditions.ts";
import { tableCsv } from "./csv.ts";
import { writeFiles } from "./deliver.ts";
import { asMarkdown, asText, type Block } from "./document.ts";
import { emit, hidesGate } from "./emit.ts";
import type { Format, ReportFlags } from "./flags.ts";
import { checkWorst, type Gate, gateDocument } from "./gate.ts";
import { htmlReport } from "./html.ts";
import { setsJunit } from "./junit.ts";

/** Prints the one table of a variation, writes the files that were asked for, and sets the exit code by the gate. */
export async function deliverVariation(
  lab: Lab,
  variation: Variation,
  format: Format,
  flags: ReportFlags,
  gate: Gate | null,
): Promise<void> {
  const { sets, comparisons } = variation;
  const result = gate && checkWorst(variation, gate);
  const gateBlocks = result ? gateDocument(result) : [];
  const blocks = [...variationDocument(variation), ...gateBlocks];
  const render: Record<Format, () => string | Promise<string>> = {
    json: () => JSON.stringify({ ...variation, gate: result ?? undefined }),
    text: async () =>
      `${asText(blocks)}\n\nOn the site: ${await lab.link(variationPath(String(sets[0]?.trial_set.id)))}`,
    markdown: () => asMarkdown(blocks),
    csv: () => tableCsv(sets, comparisons),
    junit: () => setsJunit(sets, result, comparisons),
    html: () => htmlReport(lab.client, { ...variation, gate: result }),
  };
  await emit(await render[format](), format, flags.out);
  if (result && hidesGate(format, flags.out)) console.error(asText(gateBlocks));
  if (result && !result.passed) process.exitCode = 1;
  await writeFiles(lab, sets, flags, result, comparisons);
}

export function variationDocument(variation: Variation): Block[] {
  const [rows, columns] = [variationRows(variation), variationColumns(variation)];
  const news = rows.flatMap((row) => {
    const notes = newGroups(row).map(({ code, count, run_ids }) => ({
      text: `${code} in ${counted(count, "run")}, such as ${run_ids[0]}`,
    }));
    return notes.length > 0 ? { title: row.name, notes } : [];
  });
  return [
    { heading: "Conditions, side by side" },
    {
      table: [
        ["Condition", ...columns.map(([heading]) => heading)],
        ...rows.map((row) => [row.name, ...columns.map(([, cell]) => cell(row))]),
      ],
    },
    { paragraph: variationNotes(variation).join(" ") },
    ...(news.length > 0 ? [{ heading: "Causes and findings that the first set does not have" }, { items: news }] : []),
    { heading: "The sets" },
    {
      table: [
        ["Condition", "For its fixes"],
        ...rows.map(({ name, trial_set }) => [name, `tavernbench report ${trial_set.id}`]),
      ],
    },
    ...rows.slice(0, 1).map(({ report }) => ({
      paragraph: `${conditionsText(report.conditions)} The other sets differ as their names say.`,
    })),
  ];
}
