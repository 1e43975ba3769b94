import { markdownTable } from "markdown-table";
import type { Group } from "../../../core/protocol/report.ts";
import { bold, printable, wrap } from "../output.ts";

/** One part of a report, independent of the output format. Every string is plain text, which each format escapes. */
export type Block =
  | { heading: string }
  | { paragraph: string }
  | { table: string[][] }
  | { items: { title: string; text?: string; link?: string; notes?: { text: string; link?: string }[] }[] };

/** One run that a report shows as an example of a cause or a finding. */
export interface Example {
  summary: string;
  link?: string;
}

/** Lists causes or findings by how often they occur, each with its example. */
export function groupsBlock(groups: Group[], examples: ReadonlyMap<string, Example>): Block {
  const items = groups.map(({ code, count, run_ids }) => ({
    title: `${count} × ${code}, ${count > 1 ? "such as" : "in"} ${run_ids[0]}`,
    text: examples.get(code)?.summary,
    link: examples.get(code)?.link,
  }));
  return { items };
}

export function asText(blocks: Block[]): string {
  const render = (block: Block): string => {
    if ("heading" in block) return bold(printable(block.heading));
    if ("paragraph" in block) return wrap(block.paragraph);
    if ("table" in block) return columns(block.table);
    return block.items
      .flatMap(({ title, notes = [], ...item }) => [
        `  ${wrap(title, 4)}`,
        ...[item, ...notes]
          .flatMap(({ text, link }) => [text && wrap(text, 6), link && printable(link)])
          .filter(Boolean)
          .map((line) => `      ${line}`),
      ])
      .join("\n");
  };
  return blocks.map(render).join("\n\n");
}

/** Links are left out, since a local lab's link would sign in whoever reads the page. */
export function asMarkdown(blocks: Block[]): string {
  const render = (block: Block, index: number): string => {
    if ("heading" in block) return `${index === 0 ? "##" : "###"} ${escaped(block.heading)}`;
    if ("paragraph" in block) return escaped(block.paragraph);
    if ("table" in block) return markdownTable(block.table.map((row) => row.map(escaped)));
    return block.items
      .flatMap(({ title, text, notes = [] }) => [
        `- ${escaped(title)}${text ? `: ${escaped(text)}` : ""}`,
        ...notes.map((note) => `  - ${escaped(note.text)}`),
      ])
      .join("\n");
  };
  return blocks.map(render).join("\n\n");
}

function columns(table: string[][]): string {
  const cells = table.map((row) => row.map(printable));
  const width = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = cells[0]?.map((_, column) => width(column)) ?? [];
  return cells
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd())
    .join("\n");
}

/** Escapes Markdown. An underscore inside a word is not markup, and is left alone so that codes stay readable. */
function escaped(text: string): string {
  return printable(text).replace(
    /[\\`*[\]<>|~&#$!]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|(?<=^\d{1,9})\.(?= )/gi,
    "\\$&",
  );
}
