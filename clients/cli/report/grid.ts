import type { Report, TrialResult } from "../../../core/protocol/report.ts";

const GRID_WIDTH = 50;
const GRID_HEIGHT = 10;
const GRID_LINE_CHARS = 96;

/** Lays out each task with one character for each of its trials. */
export function gridTable(tasks: Report["tasks"], markOf: (result: TrialResult) => string): string[][] {
  const rows = tasks.flatMap(({ task_id, trials }) => {
    const marks = trials.map(markOf).join("");
    return (marks.match(new RegExp(`.{1,${GRID_WIDTH}}`, "g")) ?? []).map((line, index) => [
      index === 0 ? task_id : "",
      line,
    ]);
  });
  // Many tasks with few trials go side by side, each column read downward.
  const columns = Math.min(
    Math.ceil(rows.length / GRID_HEIGHT),
    Math.floor(
      GRID_LINE_CHARS / (Math.max(8, 4 + (rows.at(-1)?.[0]?.length ?? 0)) + Math.max(6, rows[0]?.[1]?.length ?? 0)),
    ),
  );
  if (columns <= 1) return [["Task", "From trial 0"], ...rows];
  const height = Math.ceil(rows.length / columns);
  const across = (cells: (column: number) => string[]) =>
    Array.from({ length: columns }, (_, column) => cells(column)).flat();
  return [
    across(() => ["Task", "Trials"]),
    ...rows.slice(0, height).map((_, row) => across((column) => rows[column * height + row] ?? ["", ""])),
  ];
}
