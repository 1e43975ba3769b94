import type { Key, ReactNode } from "react";

export type Column<Row> = [heading: string, cell: (row: Row) => ReactNode];

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  keyOf(row: Row): Key;
  columns: (Column<Row> | false | null)[];
  /** On a narrow screen, each row becomes a card with all its cells in view, under its first. */
  stacks?: boolean;
}

/** A table that scrolls sideways when it does not fit. Columns that are false or null are left out. */
export function Table<Row>({ label, rows, keyOf, columns, stacks }: Props<Row>): ReactNode {
  const shown = columns.filter((column) => Array.isArray(column));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the table to scroll it
    <div className={stacks ? "table stacks" : "table"} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(([heading]) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {shown.map(([heading, cell]) => (
                <td key={heading} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
