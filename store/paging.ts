import { desc, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { invalidField } from "../core/protocol/api-error.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import { LIMITS } from "../core/protocol/limits.ts";

const DEFAULT_PAGE_SIZE = 50;

export interface Page<Row> {
  rows: Row[];
  nextCursor: string | null;
}

/**
 * Reads one page, newest first. The cursor is the last row's time and id, so inserts and deletes do not shift pages.
 */
export async function page<Row extends { id: string }>(
  query: PageQuery,
  by: { time: SQLiteColumn; id: SQLiteColumn; timeOf(row: Row): string },
  select: (clauses: { after: SQL | undefined; order: SQL[]; limit: number }) => Promise<Row[]>,
): Promise<Page<Row>> {
  const size = Math.min(query.limit ?? DEFAULT_PAGE_SIZE, LIMITS.pageSize);
  const cursor = query.cursor === undefined ? undefined : readCursor(query.cursor);
  const after = cursor && sql`(${by.time}, ${by.id}) < (${cursor.time}, ${cursor.id})`;
  const rows = await select({ after, order: [desc(by.time), desc(by.id)], limit: size + 1 });
  const last = rows.length > size ? rows[size - 1] : undefined;
  return { rows: rows.slice(0, size), nextCursor: last ? `${by.timeOf(last)}_${last.id}` : null };
}

function readCursor(cursor: string): { time: string; id: string } {
  const [, time, id] = /^([\d:.T-]{26}Z)_(\w+)$/.exec(cursor) ?? [];
  if (time && id) return { time, id };
  throw invalidField("cursor", "The cursor is not a next_cursor from this list.");
}
