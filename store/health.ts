import { getTableColumns, getTableName, is } from "drizzle-orm";
import { SQLiteTable } from "drizzle-orm/sqlite-core";
import * as schema from "./schema.ts";

/** Rejects unless D1 answers, and has every table and column that this release uses. */
export async function checkSchema(d1: D1Database): Promise<void> {
  const tables = Object.values(schema).filter((value) => is(value, SQLiteTable));
  await d1.batch(tables.map((table) => d1.prepare(probe(table))));
}

/** Each column is qualified, since SQLite reads an unknown bare "name" as a string. */
function probe(table: SQLiteTable): string {
  const name = getTableName(table);
  const columns = Object.values(getTableColumns(table)).map((column) => `"${name}"."${column.name}"`);
  return `select ${columns.join(", ")} from "${name}" limit 0`;
}
