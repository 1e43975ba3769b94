import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import type { TaskContext } from "../domain.ts";

/** The records of a table that name the task's customer, each with the field that does. */
export function customersRecords({ tables, task }: TaskContext, table: string): { id: string; field: string }[] {
  if (!task.user_id) return [];
  return [...(tables.get(table) ?? [])].flatMap(([id, text]) => {
    const fields = text.includes(task.user_id) ? Object.entries(parseJsonObject(text) ?? {}) : [];
    const [field] = fields.find(([, value]) => value === task.user_id) ?? [];
    return field === undefined ? [] : { id, field };
  });
}
