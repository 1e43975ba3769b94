import type { Command } from "commander";
import type { DiffRow, RunDiff } from "../../../core/protocol/diff.ts";
import { connect } from "../connect.ts";
import { print } from "../output.ts";
import { asText } from "../report/document.ts";

/** How many matching rows are shown on each side of a row that differs. */
const CONTEXT_ROWS = 2;
/** The table ends this many rows after the first difference, since later ones are mostly its consequences. */
const ROWS_AFTER_DIFFERENCE = 5;

export function addDiff(program: Command): void {
  program
    .command("diff")
    .summary("find where a failing run parted from a passing one")
    .description("Align two ended runs of one task, and name the first difference that bears on the result.")
    .argument("<run>", "a run's id")
    .argument("<other-run>", "another's")
    .action(async (id: string, otherId: string, _options: object, command: Command) => {
      const diff = await (await connect()).client.diff(id, otherId);
      const paragraph =
        diff.first_difference?.message ??
        "No difference bears on the result: the two runs have the same verdict and cause.";
      await print(command, diff, () => asText([{ table: [["", id, otherId], ...table(diff)] }, { paragraph }]));
    });
}

function table({ rows, first_difference }: RunDiff): string[][] {
  const differs = (index: number) => rows[index]?.same === false || index === first_difference?.row;
  const isShown = (index: number) =>
    Array.from({ length: 2 * CONTEXT_ROWS + 1 }, (_, offset) => index + offset - CONTEXT_ROWS).some(differs);
  const cell = (side: DiffRow["run"]) =>
    side ? `${String(side.action_sequence).padStart(3)} ${side.action}${side.ok ? "" : " (refused)"}` : "";
  const end = (first_difference?.row ?? rows.length) + ROWS_AFTER_DIFFERENCE + 1;
  return rows.flatMap((row, index) => {
    if (index >= end) return index === end ? [["", `    (${rows.length - end} more, in --json)`, ""]] : [];
    if (!isShown(index)) return index === 0 || isShown(index - 1) ? [["", "    (the same)", ""]] : [];
    return [[index === first_difference?.row ? ">>" : row.same ? "" : "~", cell(row.run), cell(row.other)]];
  });
}
