import { getTableColumns, is, SQL, sql } from "drizzle-orm";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { SQLiteColumn, SQLiteInsertBase, SQLiteTable } from "drizzle-orm/sqlite-core";

export type Database = DrizzleD1Database;

export function connect(d1: D1Database): Database {
  return drizzle(d1);
}

type Values<Table extends SQLiteTable> = {
  [Column in keyof Table["$inferInsert"]]: Table["$inferInsert"][Column] | SQL;
};

/** Inserts one row only if `guard` holds. D1 has no interactive transactions, so check and write are one statement. */
export function insertIf<Table extends SQLiteTable>(
  db: Database,
  table: Table,
  values: Values<Table>,
  guard: SQL,
): SQLiteInsertBase<Table, "async", D1Result> {
  const row = Object.entries(getTableColumns(table)).map(([name, column]) => {
    const value = (values as Record<string, unknown>)[name] ?? column.default ?? null;
    return is(value, SQL) ? value : sql.param(value, column);
  });
  return db.insert(table).select(sql`select ${sql.join(row, sql`, `)} where ${guard}`);
}

/** An `in` condition that binds its values as one JSON array, since D1 takes at most 100 parameters. */
export function among(column: SQLiteColumn, values: string[]): SQL {
  return sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
}
